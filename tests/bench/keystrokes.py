"""What one keystroke costs the server, beside pygls's own document."""

import contextlib
import json
import random
import types

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from redline.bridge.registry import entries
from redline.lsp.server import create_server
from tests.bench.common import Clock, fresh_edits, row, source, table
from tests.harness.agent import direct_agent
from tests.harness.waiting import until


def connect(server, root, name, text):
    """Returns a call that hands the server one message, as its reading loop does."""
    protocol = server.protocol
    protocol.set_writer(types.SimpleNamespace(write=lambda _: None))

    def send(method, params, **envelope):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **envelope})
        protocol.handle_message(json.loads(body, object_hook=protocol.structure_message))

    send(lsp.INITIALIZE, {"capabilities": {}, "processId": None, "rootUri": root.as_uri()}, id=1)
    send(lsp.INITIALIZED, {})
    document = {"uri": (root / name).as_uri(), "languageId": "js", "version": 1, "text": text}
    send(lsp.TEXT_DOCUMENT_DID_OPEN, {"textDocument": document})
    return send


async def run(root):
    table("A keystroke, 20 proposals pending", "pygls, ms", "Redline, ms", "Times as fast")
    costs = []
    for size in 1_000, 100_000:
        name, lines, clock = f"{size}.js", source(size), Clock()
        (root / name).write_text(text := "".join(lines))
        with contextlib.ExitStack() as stack:
            servers = {"pygls": LanguageServer("bare", "0"), "redline": create_server(stack)}
            sends = {label: connect(server, root, name, text) for label, server in servers.items()}
            await until(entries)
            agent = stack.enter_context(direct_agent(root))
            pending = [
                await agent.propose(name, *pair)
                for pair in fresh_edits(lines, 20, random.Random(1))
            ]
            for version in range(2, 202):
                at = {"line": size // 2 + version // 40, "character": 0}
                params = {
                    "textDocument": {"uri": (root / name).as_uri(), "version": version},
                    "contentChanges": [{"range": {"start": at, "end": at}, "text": "k"}],
                }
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
