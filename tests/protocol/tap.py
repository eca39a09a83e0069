"""Records the bytes between `redline lsp` and its editor, and reads Redline's payloads in them."""

import json
import re

from tests.harness.programs import REDLINE

_SCRIPT = 'exec "$0" lsp < <(tee "$1/$$.client" 2>&-) > >(tee "$1/$$.server" 2>&-)'
_HEADER = re.compile(rb"Content-Length: (\d+)\r\n(?:.+\r\n)*\r\n")
_DECISIONS = ("redline.accept", "redline.reject")


class Tap:
    def __init__(self, folder):
        self._folder = folder
        self.command = ["bash", "-c", _SCRIPT, REDLINE, str(folder)]

    def payloads(self):
        """Each so far, with the name of its schema."""
        for client in self._folder.glob("*.client"):
            sent = [list(_messages(path)) for path in (client, client.with_suffix(".server"))]
            yield from _calls(*sent)
            yield from _calls(*reversed(sent))


def _messages(path):
    data, at = path.read_bytes(), 0
    while (header := _HEADER.match(data, at)) and (at := header.end() + int(header[1])) <= len(
        data
    ):
        yield json.loads(data[header.end() : at])


def _calls(asked, answered):
    results = {each["id"]: each["result"] for each in answered if "result" in each}
    for message in asked:
        method, params = message.get("method", ""), message.get("params")
        if method.startswith("redline/"):
            yield f"{method} params", params
            if message.get("id") in results:
                yield f"{method} result", results[message["id"]]
        elif method == "workspace/executeCommand" and params["command"] in _DECISIONS:
            yield from (("choice", choice) for choice in params["arguments"][1:])
