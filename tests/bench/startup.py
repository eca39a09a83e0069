"""How long each process takes to be useful, beside the bare import of its library."""

import json
import subprocess
import sys

from tests.bench.common import Clock, row, table
from tests.harness.programs import REDLINE
from tests.harness.terminal import auto_accepting

HELLO = {
    "capabilities": {},
    "protocolVersion": "2025-06-18",
    "clientInfo": {"name": "b", "version": "0"},
}
BODY = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO})


def bare(module):
    return [sys.executable, "-c", f"import {module}; print(flush=True)"], ""


async def run(root):
    (root / "f").write_text("a\n")
    cases = {
        "`redline mcp` answers `initialize`": ("mcp.server", ["mcp"], BODY + "\n"),
        "`redline lsp` answers `initialize`": (
            "pygls.lsp.server",
            ["lsp"],
            f"Content-Length: {len(BODY)}\r\n\r\n{BODY}",
        ),
        "`redline read` prints its reply": ("asyncio", ["read", "f"], ""),
    }
    table(
        "From the start of the process until",
        "Bare import of",
        "Import, ms",
        "Redline, ms",
        "Ratio",
    )
    async with auto_accepting(root):
        for label, (module, words, message) in cases.items():
            clock, running = Clock(), []

            def first_line(command, given, running=running):
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
                running.append(process := subprocess.Popen(command, cwd=root, **pipes))
                process.stdin.write(given.encode())
                process.stdin.flush()
                assert process.stdout.readline()

            for _ in range(15):
                for name, start in (
                    ("bare", bare(module)),
                    ("redline", ([REDLINE, *words], message)),
                ):
                    clock.call(name, first_line, *start)
                    running.pop().communicate()
            row(
                label,
                f"`{module}`",
                clock["bare"],
                clock["redline"],
                f"{clock['redline'] / clock['bare']:.2f}",
            )
