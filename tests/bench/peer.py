"""Edits over MCP, beside `edit_file` of the reference filesystem server."""

import contextlib
import random
import subprocess

from tests.bench.common import Clock, fresh_edits, row, source, table
from tests.harness.agent import mcp_agent, mcp_client
from tests.harness.editor import running_editor
from tests.harness.programs import TOOLS
from tests.harness.terminal import auto_accepting

PEER = "@modelcontextprotocol/server-filesystem"
RELEASE = "2026.8.31"
# Edits a call, lines, rounds, and the target ratio.
CASES = [
    (1, 1_000, 200, 0.8),
    (1, 10_000, 100, 2),
    (1, 100_000, 30, 10),
    (100, 10_000, 20, 4),
    (100, 100_000, 10, 8),
]


def install():
    script = TOOLS / "peer" / "node_modules" / PEER / "dist" / "index.js"
    if not script.exists():
        subprocess.run(
            ["npm", "install", "--silent", "--prefix", TOOLS / "peer", f"{PEER}@{RELEASE}"],
            check=True,
        )
    return script


async def run(root):
    for folder in "peer", "editor", "disk":
        (root / folder).mkdir()
    async with contextlib.AsyncExitStack() as stack:
        enter = stack.enter_async_context
        peer = await enter(mcp_client(["node", install(), root / "peer"], root))
        editor = await enter(running_editor(root / "editor", autoAccept=["**"]))
        await enter(auto_accepting(root / "disk"))
        agent = await enter(mcp_agent(root))
        await peer.list_tools(), await agent.client.list_tools()

        async def ask_peer(name, pairs):
            edits = [{"oldText": old, "newText": new} for old, new in pairs]
            return await peer.call_tool(
                "edit_file", {"path": str(root / "peer" / name), "edits": edits}
            )

        async def ask(path, version, pairs):
            if len(pairs) == 1:
                return await agent.edit(path, *pairs[0], version=version)
            return await agent.multi_edit(*((path, *pair, {"version": version}) for pair in pairs))

        table(
            "MCP call to reply",
            "Peer, ms",
            "Editor, ms",
            "Times as fast",
            "Target",
            "Disk, ms",
            "Times as fast",
        )
        for count, size, rounds, target in CASES:
            name, lines = f"{count}-{size}.js", source(size, seed=count)
            chooser, clock = random.Random(size), Clock()
            for folder in "peer", "editor", "disk":
                (root / folder / name).write_text("".join(lines))
            await editor.open(name)
            versions = {
                where: await agent.version(f"{where}/{name}") for where in ("editor", "disk")
            }
            for _ in range(rounds):
                pairs = fresh_edits(lines, count, chooser)
                for where in chooser.sample(["peer", *versions], 3):
                    if where == "peer":
                        await clock.time(where, ask_peer(name, pairs))
                    else:
                        answer = await clock.time(
                            where, ask(f"{where}/{name}", versions[where], pairs)
                        )
                        versions[where] = answer.version
            results = [(root / folder / name).read_text() for folder in ("peer", "disk")]
            assert {*results, editor.text(name)} == {"".join(lines)}
            label = f"{count} edit{'s' * (count > 1)}, {size // 1000}k lines"
            ratios = {where: clock["peer"] / clock[where] for where in versions}
            row(
                label,
                clock["peer"],
                clock["editor"],
                ratios["editor"],
                str(target),
                clock["disk"],
                ratios["disk"],
            )

        clock = Clock()
        for line in chooser.sample(lines, 20):
            pairs = [(line.strip().replace("'", '"'), "x")]
            assert (await clock.time("peer", ask_peer(name, pairs))).is_error
            for where, version in versions.items():
                assert line.strip() in await clock.time(
                    where, ask(f"{where}/{name}", version, pairs)
                )
        ratios = {where: clock["peer"] / clock[where] for where in versions}
        row(
            "near miss, 100k lines",
            clock["peer"],
            clock["editor"],
            ratios["editor"],
            "1",
            clock["disk"],
            ratios["disk"],
        )
