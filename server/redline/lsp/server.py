"""Builds the language server and wires its parts together."""

import asyncio
import contextlib
import sys
import threading
from collections.abc import Callable

from lsprotocol import types
from pygls.io_ import StdoutWriter, run_async
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from redline import __version__
from redline.bridge.listener import Listener
from redline.bridge.stdio import standard_input
from redline.lsp import commands, options, previews, standard, wire
from redline.lsp.client import Client
from redline.lsp.editor import Editor
from redline.review.desk import Desk
from redline.review.reply import Refusal
from redline.review.settings import Settings
from redline.text.visible import label
from redline.workspace.history import History
from redline.workspace.paths import canonical


async def serve() -> None:
    with contextlib.ExitStack() as cleanup, contextlib.suppress(BrokenPipeError, EOFError):
        server = create_server(cleanup)
        server.protocol.set_writer(StdoutWriter(sys.stdout.buffer))
        await run_async(threading.Event(), standard_input(), server.protocol)


def create_server(cleanup: contextlib.ExitStack) -> LanguageServer:
    server = LanguageServer(
        "redline", __version__, protocol_cls=wire.Protocol, converter_factory=wire.create_converter
    )

    # What the server offers depends on what the client can do, so the rest is built here.
    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        client = Client(server, label(params.client_info.name) if params.client_info else "editor")
        settings = options.updated(Settings(), params.initialization_options, client.say)
        editor, history = Editor(client, settings), History()
        desk = Desk(editor, history)
        listener = Listener(client.name, desk.answer)
        cleanup.callback(listener.stop)
        commands.register(server, editor, desk, history)
        if client.draws:
            refresh = _once_per_turn(previews.register(server, editor, history))
            editor.queue.on_outcome = lambda _: refresh()
        else:
            refresh = _once_per_turn(standard.register(server, editor))
        editor.queue.on_change = refresh
        _follow_documents(server, editor)
        _follow_workspace(server, editor, listener)

    return server


def _follow_documents(server: LanguageServer, editor: Editor) -> None:
    sync = editor.documents.sync
    assert isinstance(server.protocol, wire.Protocol)

    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        sync.did_open(params)
        buffer = editor.buffers.by_uri.get(params.text_document.uri)
        if buffer and buffer.path in editor.queue.paths:
            editor.queue.on_change()

    server.protocol.take_over(types.TEXT_DOCUMENT_DID_OPEN, did_open)
    server.protocol.take_over(types.TEXT_DOCUMENT_DID_CHANGE, sync.did_change)
    server.protocol.take_over(types.TEXT_DOCUMENT_DID_SAVE, sync.did_save)
    server.protocol.take_over(types.TEXT_DOCUMENT_DID_CLOSE, sync.did_close)
    server.protocol.take_over(wire.ENCODING, sync.set_encoding)


def _follow_workspace(server: LanguageServer, editor: Editor, listener: Listener) -> None:
    def read_folders() -> tuple[str, ...]:
        spelled = filter(None, map(to_fs_path, server.workspace.folders))
        editor.documents.spellings = {canonical(folder): folder for folder in spelled}
        editor.folders = tuple(editor.documents.spellings)
        return editor.folders

    if not server.workspace.folders and (root := server.workspace.root_uri):
        server.workspace.add_folder(types.WorkspaceFolder(root, "root"))
    read_folders()

    @server.feature(types.INITIALIZED)
    async def initialized(_params: types.InitializedParams) -> None:
        await listener.start(editor.folders)

    @server.feature(types.SHUTDOWN)
    def shutdown(_params: None) -> None:
        listener.stop()

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(_params: types.DidChangeWorkspaceFoldersParams) -> None:
        listener.publish(read_folders())

    def configure(sent: object) -> None:
        editor.settings = options.updated(editor.settings, sent, editor.tell)

    async def fetch_configuration() -> None:
        wanted = types.ConfigurationParams([types.ConfigurationItem(section="redline")])
        with contextlib.suppress(Refusal):
            for section in await editor.client.ask(types.WORKSPACE_CONFIGURATION, wanted):
                configure(section)

    fetching: list[asyncio.Task[None]] = []

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def configuration_changed(params: types.DidChangeConfigurationParams) -> None:
        configure(params.settings)
        if not params.settings and editor.client.has_configuration:
            fetching[:] = [asyncio.create_task(fetch_configuration())]


def _once_per_turn(action: Callable[[], None]) -> Callable[[], None]:
    """One keystroke or accept can change many proposals; the client needs to hear it once."""
    due = False

    def run() -> None:
        nonlocal due
        due = False
        action()

    def request() -> None:
        nonlocal due
        if not due:
            due = True
            asyncio.get_running_loop().call_soon(run)

    return request
