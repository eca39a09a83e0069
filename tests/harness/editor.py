"""A strict editor on pytest-lsp, which drives the real `redline lsp` process."""

import asyncio
import contextlib
import os
from itertools import pairwise
from pathlib import Path

import psutil
from lsprotocol import types
from pygls.uris import to_fs_path
from pytest_lsp import ClientServerConfig, LanguageClient

from redline.lsp import wire
from tests.harness.model import Document
from tests.harness.programs import REDLINE
from tests.harness.waiting import until

RICH = {"previews": True, "documents": True}


class Editor:
    """With `declares=RICH` it also opens, saves and reloads on request, as VS Code does."""

    def __init__(self, root, units, declares):
        self.root, self.units, self.declares = Path(root), units, declares
        self.client = LanguageClient(
            converter_factory=wire.create_converter, protocol_cls=wire.Protocol
        )
        self.documents, self.clean = {}, {}  # by URI; `clean` is the text last loaded or saved
        self.applied, self.messages, self.conflicts = [], [], []
        self.queue = {"proposals": []}
        self.before_apply = []  # one is called before each of the next edits
        self.on_save = self.checker = None
        self.reloads = True
        handlers = {
            types.WORKSPACE_APPLY_EDIT: self._apply,
            types.WINDOW_SHOW_MESSAGE: lambda params: self.messages.append(params.message),
            wire.QUEUE: self.queue.update,
            wire.OPEN: self._open,
            wire.SAVE: self._save,
            wire.RELOAD: self._reload,
            wire.CONFLICT: self.conflicts.append,
            wire.DIAGNOSTICS: lambda params: self.checker(self.documents[params["uri"]].text),
        }
        for method, handler in handlers.items():
            self.client.protocol.fm.add_builtin_feature(method, handler)

    def uri(self, name):
        return name if str(name).startswith("file:") else (self.root / name).as_uri()

    def path(self, name):
        return Path(to_fs_path(self.uri(name)))

    def text(self, name):
        return self.documents[self.uri(name)].text

    def is_dirty(self, name):
        return self.text(name) != self.clean[self.uri(name)]

    def notify(self, method, params):
        self.client.protocol.notify(method, params)

    async def request(self, method, **params):
        return await self.client.protocol.send_request_async(method, params)

    async def command(self, name, *arguments):
        params = types.ExecuteCommandParams(name, arguments=list(arguments))
        return await self.client.workspace_execute_command_async(params)

    async def accept(self, proposal_id, **choice):
        return (await self.command(wire.ACCEPT, proposal_id, choice))["applied"]

    async def reject(self, proposal_id, **choice):
        await self.command(wire.REJECT, proposal_id, choice)

    async def settle(self):
        """Returns once the server has handled all that was sent."""
        await self.reject("none")

    async def hunks(self, name):
        span = {"firstLine": 0, "lastLine": 10**6}
        return (await self.request(wire.HUNKS, uri=self.uri(name), **span))["hunks"]

    async def configure(self, **settings):
        params = types.DidChangeConfigurationParams({"redline": settings})
        self.client.workspace_did_change_configuration(params)
        await self.settle()

    def open_now(self, name, text=None):
        uri, loaded = self.uri(name), self._load(name)
        self.clean[uri] = loaded
        self.documents[uri] = document = Document(loaded if text is None else text, self.units)
        item = types.TextDocumentItem(uri, "plaintext", document.version, document.text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    async def open(self, name, content=None, unsaved=None):
        """Writes `content` to the file first, if given."""
        if content is not None:
            self.path(name).parent.mkdir(parents=True, exist_ok=True)
            self.path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        self.open_now(name, unsaved)
        await self.settle()

    async def close(self, name):
        del self.documents[self.uri(name)]
        identifier = types.TextDocumentIdentifier(self.uri(name))
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(identifier))
        await self.settle()

    def splice(self, name, start, end, new):
        document = self.documents[self.uri(name)]
        self.changed(name, [document.change(document.span(start, end), new)])

    def changed(self, name, changes):
        document = self.documents[self.uri(name)]
        document.version += 1
        identifier = {"uri": self.uri(name), "version": document.version}
        params = {"textDocument": identifier, "contentChanges": changes}
        self.notify(types.TEXT_DOCUMENT_DID_CHANGE, params)

    async def type(self, name, text, *, after="", over=""):
        """Types after the first `after`, or in place of the first `over`."""
        start = self.text(name).index(after + over) + len(after)
        self.splice(name, start, start + len(over), text)
        await self.settle()

    def save(self, name):
        self.clean[self.uri(name)] = self.text(name)
        self.path(name).write_bytes(self.text(name).encode())
        identifier = types.TextDocumentIdentifier(self.uri(name))
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(identifier))

    def revert(self, name):
        self.clean[self.uri(name)] = loaded = self._load(name)
        self.splice(name, 0, len(self.text(name)), loaded)

    def _load(self, name):
        path = self.path(name)
        return path.read_bytes().decode(errors="replace") if path.exists() else ""

    def _apply(self, params):
        if self.before_apply and (verdict := self.before_apply.pop(0)()) is not None:
            return {"applied": verdict}
        changes = params["edit"]["documentChanges"]
        for change in changes:
            document = self.documents.get(change["textDocument"]["uri"])
            if document is None or document.version != change["textDocument"]["version"]:
                return {"applied": False}
        self.applied.append(params["edit"])
        for change in changes:
            uri, edits = change["textDocument"]["uri"], change["edits"]
            points = [tuple(e["range"][end].values()) for e in edits for end in ("start", "end")]
            assert all(a <= b for a, b in pairwise(points)), "edits overlap"
            document = self.documents[uri]
            made = [document.change(edit["range"], edit["newText"]) for edit in reversed(edits)]
            # As in VS Code, the reply goes out before the change.
            asyncio.get_running_loop().call_soon(self.changed, uri, made)
        return {"applied": True}

    def _open(self, params):
        uri = self.uri(self.path(params["uri"]))
        uri = params["uri"] if params["uri"] in self.documents else uri
        if uri not in self.documents:
            self.open_now(uri)
        state = {"uri": uri, "version": self.documents[uri].version, "dirty": self.is_dirty(uri)}
        text = {"text": self.text(uri)} if params.get("withText") else {}
        return state | text | {"encoding": "utf-8", "checked": self.checker is not None}

    def _save(self, params):
        uri = params["uri"]
        moved = self.documents[uri].version != params["version"]
        saved = not moved and (self.on_save is None or self.on_save(uri) is not False)
        if saved:
            self.save(uri)
        return {"saved": saved, "moved": moved, "version": self.documents[uri].version}

    def _reload(self, params):
        if self.reloads and not self.is_dirty(params["uri"]):
            self.revert(params["uri"])


@contextlib.asynccontextmanager
async def running_editor(root, *, units="utf-16", declares=None, folders=None, **options):
    editor = Editor(root, units, declares)
    client = await ClientServerConfig([REDLINE, "lsp"], lambda: editor.client).start()
    editor.process = psutil.Process(client._server.pid)
    edits = types.WorkspaceEditClientCapabilities(
        document_changes=True, change_annotation_support=types.ChangeAnnotationsSupportOptions()
    )
    capabilities = types.ClientCapabilities(
        general=types.GeneralClientCapabilities(position_encodings=[units]),
        workspace=types.WorkspaceClientCapabilities(apply_edit=True, workspace_edit=edits),
        experimental={"redline": declares},
    )
    served = [types.WorkspaceFolder(Path(each).as_uri(), "folder") for each in folders or [root]]
    params = types.InitializeParams(
        capabilities, workspace_folders=served, initialization_options=options
    )
    registry = Path(os.environ["REDLINE_HOME"], "reviewers")
    before = set(registry.glob("*.json"))
    editor.capabilities = (await client.initialize_session(params)).capabilities
    await until(lambda: set(registry.glob("*.json")) - before)
    try:
        yield editor
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            editor.process.kill()
        await client.stop()
