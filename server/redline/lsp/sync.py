"""Keeps the buffers, and through them the queue, in step with the editor's notifications."""

import contextlib
from collections.abc import Iterable, Iterator

from lsprotocol import types

from redline.lsp.buffers import Buffer, Buffers, path_of
from redline.lsp.mirror import Move, replay
from redline.lsp.wire import Json
from redline.review.reply import Refusal
from redline.text.text import Text
from redline.workspace.files import Files
from redline.workspace.paths import holders

_MALFORMED = (ValueError, TypeError, KeyError, AttributeError)


class Sync:
    def __init__(self, buffers: Buffers, files: Files, units: str) -> None:
        self._buffers = buffers
        self._files = files
        self._units = units
        self._held: dict[str, list[Move]] = {}

    def did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        document = params.text_document
        if buffer := self._add(document.uri, document.version, Text.of(document.text)):
            self._moved(buffer, Move(None, buffer.text, None))
        self._buffers.wake()

    def did_change(self, params: Json) -> None:
        try:
            uri = params["textDocument"]["uri"]
            buffer = self._buffers.by_uri.get(uri)
        except _MALFORMED:
            for each in self._buffers.by_uri.values():  # It could have been about any of them.
                each.drifted = True
            return
        if buffer is None and (buffer := self._add(uri, 0, Text.of(""))):
            buffer.drifted = True
        if buffer:
            try:
                self._change(buffer, params["textDocument"]["version"], params["contentChanges"])
            except _MALFORMED:
                buffer.drifted = True
        self._buffers.wake()

    def did_save(self, params: types.DidSaveTextDocumentParams) -> None:
        if buffer := self._buffers.by_uri.get(params.text_document.uri):
            self._glance_at_disk(buffer)
        self._buffers.wake()

    def did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._buffers.remove(params.text_document.uri)
        self._buffers.wake()

    def set_encoding(self, params: Json) -> None:
        if buffer := self._buffers.by_uri.get(params["uri"]):
            buffer.encoding = params["encoding"]
            self._glance_at_disk(buffer)

    def resync(self, uri: str, version: int, content: str) -> None:
        """Takes the whole text from a reply, which may have overtaken changes that it includes."""
        text = Text.of(content)
        buffer = self._buffers.by_uri.get(uri) or self._add(uri, version, text)
        if buffer and (buffer.drifted or buffer.version <= version):
            buffer.version = buffer.resynced_at = version
            buffer.drifted = False
            self._moved(buffer, Move(None, text, None))

    @contextlib.contextmanager
    def holding(self, paths: Iterable[str]) -> Iterator[dict[str, list[Move]]]:
        """Keeps these files' moves from the queue until it is known which are Redline's own."""
        held: dict[str, list[Move]] = {path: [] for path in paths}
        self._held = held
        try:
            yield held
        finally:
            self._held = {}
            for path, moves in held.items():
                for move in moves:
                    self._files.queue.follow(path, move.after, move.before, move.changes)

    def _add(self, uri: str, version: int, text: Text) -> Buffer | None:
        path = path_of(uri)
        if path is None:
            return None
        buffer = Buffer(uri, path, version, text)
        self._buffers.add(buffer)
        with contextlib.suppress(Refusal):
            buffer.base = self._files.disk(path)
        return buffer

    def _change(self, buffer: Buffer, version: int, changes: list[Json]) -> None:
        if version <= buffer.resynced_at:
            return
        if version < buffer.version:
            raise ValueError("the version went back")
        buffer.version = version
        if buffer.drifted:
            whole = [index for index, change in enumerate(changes) if not change.get("range")]
            if not whole:
                return
            changes, buffer.drifted = changes[whole[-1] :], False
        for move in replay(buffer.text, changes, self._units):
            self._moved(buffer, move)

    def _moved(self, buffer: Buffer, move: Move) -> None:
        self._buffers.advance(buffer, move.after)
        self._glance_at_disk(buffer)
        if self._buffers.of(buffer.path) is not buffer:
            return
        if buffer.path in self._held:
            self._held[buffer.path].append(move)
        else:
            self._files.queue.follow(buffer.path, move.after, move.before, move.changes)

    def _glance_at_disk(self, buffer: Buffer) -> None:
        """A reload looks like any other change, and is recognisable only while it is recent."""
        if holders(buffer.path, self._files.folders):
            with contextlib.suppress(Refusal):
                self._buffers.descends_from(buffer, self._files.disk(buffer.path, lazily=True))
