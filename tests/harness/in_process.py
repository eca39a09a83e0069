"""Drives a pygls server in this process, with no editor behind it."""

import json
import types

from lsprotocol import types as lsp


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


def keystroke(uri, version, line):
    at = {"line": line, "character": 0}
    return {
        "textDocument": {"uri": uri, "version": version},
        "contentChanges": [{"range": {"start": at, "end": at}, "text": "k"}],
    }
