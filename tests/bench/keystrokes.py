"""What one keystroke costs the server, beside pygls's own document."""

import contextlib
import random

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from redline.bridge.registry import entries
from redline.lsp.server import create_server
from tests.bench.common import Clock, fresh_edits, row, source, table
from tests.harness.agent import direct_agent
from tests.harness.in_process import connect, keystroke
from tests.harness.waiting import until


async def run(root):
    table("A keystroke, 20 proposals pending", "pygls, ms", "Redline, ms", "Times as fast")
    costs = []
    for size in 1_000, 100_000:
        name, lines, clock = f"{size}.js", source(size), Clock()
        (root / name).write_text(text := "".join(lines))
        async with contextlib.AsyncExitStack() as stack:
            servers = {"pygls": LanguageServer("bare", "0"), "redline": create_server(stack)}
            sends = {label: connect(server, root, name, text) for label, server in servers.items()}
            await until(entries)
            agent = stack.enter_context(direct_agent(root))
            pending = [
                await agent.propose(name, *pair)
                for pair in fresh_edits(lines, 20, random.Random(1))
            ]
            for version in range(2, 202):
                params = keystroke((root / name).as_uri(), version, size // 2 + version // 40)
                for label, send in sends.items():
                    clock.call(label, send, lsp.TEXT_DOCUMENT_DID_CHANGE, params)
            assert "k" * 40 in await agent.read(name, offset=size // 2, limit=5)
            assert {(await agent.wait(each, 0)).status for each in pending} == {"pending"}
        row(
            f"{size // 1000}k lines",
            clock["pygls"],
            clock["redline"],
            clock["pygls"] / clock["redline"],
        )
        costs.append(clock["redline"])
    print(f"\n100k lines cost {costs[1] / costs[0]:.1f} times as much as 1k lines.")
