"""Runs a real agent with no network and a throwaway home, and lets a test play its model."""

import asyncio
import contextlib
import json
import os
import re
import shutil
import subprocess
import sys

import psutil

from tests.harness.agent import Agent
from tests.harness.code_server import kill_tree
from tests.harness.programs import REDLINE, ROOT

# Some agents put words of their own around a tool's reply.
_REPLY = re.compile(r"\b(ok|accepted|partial|rejected|pending|withdrawn|refused) \w+=.*", re.S)


class User:
    """Someone who has the agent installed, in a home that holds nothing else."""

    def __init__(self, client, home, root):
        self.client, self.home, self.root = client, home, root
        node = os.path.dirname(shutil.which("node"))
        path = os.pathsep.join([node, "/usr/sbin", "/usr/bin", "/sbin", "/bin"])
        self.env = {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8"}
        self.env |= client.prepare(home, root)
        # The agent is not told where Redline's home is, so set-up has to pass that on.
        self.own_env = self.env | {"REDLINE_HOME": os.environ["REDLINE_HOME"]}

    def setup(self, *options, command=REDLINE):
        words = [command, "setup", self.client.name, *options]
        subprocess.run(words, cwd=self.root, env=self.own_env, check=True)

    @contextlib.asynccontextmanager
    async def conversation(self, folder=None):
        isolated = ["unshare", "--map-root-user", "--net", sys.executable]
        log = self.home / "agent.log"
        with log.open("w") as output:
            process = await asyncio.create_subprocess_exec(
                *(*isolated, "-m", "tests.agents.model", folder or self.root),
                *self.client.command(),
                cwd=ROOT,
                env=self.env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=output,
                limit=2**24,
            )
        tree = psutil.Process(process.pid)
        try:
            model = Model(self.client, self.root, process)
            await model.listen()
            yield model
            process.stdin.close()
            assert await process.wait() == 0
        finally:
            kill_tree(tree)
            await process.wait()
            print(log.read_text())  # pytest shows it if the test fails.


class Model(Agent):
    def __init__(self, client, root, process):
        super().__init__(root, self._redline)
        self._client, self._process = client, process

    async def listen(self):
        line = await self._process.stdout.readline()
        assert line, "the agent stopped"
        request = json.loads(line)
        self.tools, self._results = request["tools"], request["results"]

    async def use(self, name, arguments):
        """Calls a tool, and gives what the agent sends back to the model."""
        before = len(self._results)
        call = {"name": name, "arguments": arguments}
        self._process.stdin.write(json.dumps(call).encode() + b"\n")
        await self.listen()
        assert len(self._results) == before + 1
        return self._results[-1]

    async def own_edit(self, name, old, new):
        calls = self._client.edit(str(self.root / name), old, new)
        return [await self.use(*call) for call in calls][-1]

    async def own_create(self, name, line):
        calls = self._client.create(str(self.root / name), line)
        return [await self.use(*call) for call in calls][-1]

    async def _redline(self, tool, arguments):
        assert self._client.prefix + tool in self.tools
        result = await self.use(self._client.prefix + tool, arguments)
        found = _REPLY.search(result)
        assert found, result
        return found[0]
