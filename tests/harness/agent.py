"""An agent that calls the tools and reads their replies as a model would: as text."""

import asyncio
import contextlib
import os
import shlex
from pathlib import Path

from mcp import Client, StdioServerParameters

from redline.agent.session import Session
from redline.review.calls import Caller
from tests.harness.programs import REDLINE


class Answer(str):
    @property
    def status(self):
        return self.split(None, 1)[0]

    @property
    def fields(self):
        return dict(pair.split("=", 1) for pair in shlex.split(self.partition("\n")[0])[1:])

    @property
    def outcome(self):
        return self.fields.get("code", self.status)

    def __getattr__(self, name):
        if name not in self.fields:
            raise AttributeError(f"no {name} in: {self}")
        return self.fields[name]


class Agent:
    """Takes paths relative to the project, and reads a file first unless given its version."""

    def __init__(self, root, send):
        self.root = Path(root)
        self._send = send

    async def call(self, tool, **arguments):
        return Answer(await self._send(tool, arguments))

    async def read(self, name, **options):
        return await self.call("read", file_path=str(self.root / name), **options)

    async def version(self, name):
        return (await self.read(name, limit=1)).version

    async def replacement(self, name, old, new, **options):
        if "version" not in options:
            options["version"] = await self.version(name)
        return {"file_path": str(self.root / name), "old_string": old, "new_string": new, **options}

    async def edit(self, name, old, new, wait_seconds=10, **options):
        arguments = await self.replacement(name, old, new, **options)
        return await self.call("edit", **arguments, wait_seconds=wait_seconds)

    async def multi_edit(self, *edits, wait_seconds=10, **options):
        """Each edit is a name, the old and the new string, and perhaps a dict of options."""
        listed = [await self.replacement(*edit[:3], **dict(*edit[3:])) for edit in edits]
        return await self.call("multi_edit", edits=listed, wait_seconds=wait_seconds, **options)

    async def change(self, *entries, wait_seconds=10, **options):
        """Each entry is a name, and the rest of its arguments. `move_to` is a name too."""
        listed = []
        for name, entry in entries:
            entry = {"file_path": str(self.root / name), **entry}
            if "move_to" in entry:
                entry["move_to"] = str(self.root / entry["move_to"])
            if "version" not in entry and (self.root / name).exists():
                entry["version"] = await self.version(name)
            listed.append(entry)
        return await self.call("multi_edit", edits=listed, wait_seconds=wait_seconds, **options)

    async def write(self, name, content, wait_seconds=10, **options):
        arguments = {"file_path": str(self.root / name), "content": content, **options}
        return await self.call("write", **arguments, wait_seconds=wait_seconds)

    async def propose(self, name, old, new, **options):
        """Queues an edit and returns its id."""
        return _queued(await self.edit(name, old, new, wait_seconds=0, **options))

    async def propose_all(self, *edits, **options):
        return _queued(await self.multi_edit(*edits, wait_seconds=0, **options))

    async def wait(self, proposal_id, wait_seconds=10):
        return await self.call("wait", proposal_id=proposal_id, wait_seconds=wait_seconds)


def _queued(answer):
    assert answer.status == "pending", answer
    return answer.id


@contextlib.contextmanager
def direct_agent(root, name="tester", **caller):
    """Goes over the real socket, without an MCP process to start."""
    session = Session()
    identity = Caller(name, [os.path.realpath(root)], **caller)

    async def send(tool, arguments):
        return (await session.call(identity, tool, arguments)).render()

    with contextlib.closing(session):
        yield Agent(root, send)


@contextlib.asynccontextmanager
async def mcp_client(command, cwd, **options):
    """The SDK's client, in a task of its own so that a fixture may leave it from another."""
    parameters = StdioServerParameters(
        command=str(command[0]), args=list(map(str, command[1:])), cwd=cwd, env=dict(os.environ)
    )
    ready, done = asyncio.Future(), asyncio.Event()

    async def hold():
        async with Client(parameters, **options) as client:
            ready.set_result(client)
            await done.wait()

    task = asyncio.create_task(hold())
    await asyncio.wait([task, ready], return_when=asyncio.FIRST_COMPLETED)
    try:
        yield task.result() if task.done() else ready.result()
    finally:
        done.set()
        await task


@contextlib.asynccontextmanager
async def mcp_agent(root, *arguments, command=REDLINE, **options):
    async with mcp_client([command, "mcp", *arguments], root, **options) as client:

        async def send(tool, given):
            result = await client.call_tool(tool, given)
            [block] = result.content
            assert bool(result.is_error) == block.text.startswith("refused")
            return block.text

        agent = Agent(root, send)
        agent.client = client
        yield agent
