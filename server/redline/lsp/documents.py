"""Gets hold of a buffer that can be trusted: open, fully mirrored, and level with the disk."""

import contextlib
import os
import time

from pygls.uris import from_fs_path

from redline.lsp import wire
from redline.lsp.buffers import Buffer, Buffers
from redline.lsp.client import Client
from redline.lsp.sync import Sync
from redline.review.reply import Refusal
from redline.workspace.disk import DiskFile
from redline.workspace.files import Files
from redline.workspace.paths import holders

MIRROR_SECONDS = 1.0
RELOAD_SECONDS = 2.0
NUDGE_SECONDS = 0.25
# A save in progress looks like a conflict until the editor reports it.
SAVING_SECONDS = 0.2
REMINDER_SECONDS = 10


class Documents:
    def __init__(self, client: Client, files: Files) -> None:
        self._client = client
        self._files = files
        self.buffers = Buffers()
        self.sync = Sync(self.buffers, files, client.units)
        self.spellings: dict[str, str] = {}  # each canonical folder, as the editor spells it
        self._reported = "", 0.0

    def uri(self, path: str) -> str:
        """Of the open buffer, else of the one that the editor's file tree would open."""
        if buffer := self.buffers.of(path):
            return buffer.uri
        for folder in holders(path, self.spellings)[:1]:
            path = os.path.join(self.spellings[folder], os.path.relpath(path, folder))
        return from_fs_path(path) or ""

    async def open(self, path: str) -> Buffer | None:
        """The buffer with every keystroke so far, or None if the editor has none to offer."""
        self.buffers.relink(path)
        exists = self._files.disk(path, lazily=True).data is not None
        if self._client.manages_documents and (exists or self.buffers.of(path)):
            await self._ask_for(path)
        buffer = self.buffers.of(path)
        if buffer and buffer.drifted:
            raise Refusal(
                "disk_conflict",
                f"Redline lost track of the editor's copy of {path}, so it will not use it. Ask "
                "the developer to save, close and reopen the file.",
            )
        return buffer

    async def _ask_for(self, path: str) -> None:
        uri = self.uri(path)
        state = await self._client.ask(wire.OPEN, {"uri": uri})
        if state is None:
            return
        if state.get("unsupported"):
            raise Refusal(
                "not_text", f"{path} {state['unsupported']}. Leave this file to the developer."
            )

        def mirror() -> Buffer | None:
            return self.buffers.by_uri.get(state["uri"])

        def caught_up() -> bool:
            buffer = mirror()
            return buffer is not None and (buffer.drifted or buffer.version >= state["version"])

        # A reply can overtake the notifications that were sent before it.
        await self.buffers.until(caught_up, MIRROR_SECONDS)
        if not (buffer := mirror()) or buffer.drifted or not caught_up():
            state = await self._client.ask(wire.OPEN, {"uri": uri, "withText": True})
            if not state or "text" not in state:
                return
            self.sync.resync(state["uri"], state["version"], state["text"])
        if buffer := mirror():
            buffer.encoding, buffer.checked = state.get("encoding"), state.get("checked", False)
            buffer.read_only = state.get("readOnly", False)
            buffer.dirty = state["dirty"] if buffer.version == state["version"] else None

    async def level(self, buffer: Buffer) -> DiskFile | None:
        """The file that the buffer descends from, or None if it is gone and the buffer is clean.

        Refuses if the disk has changed and the buffer does not catch up.
        """
        disk = self._files.disk(buffer.path)
        if self._is_level(buffer, disk):
            return disk
        dirty = buffer.modified if buffer.dirty is None else buffer.dirty
        if disk.data is None and not dirty:
            return None
        if await (self._settles(buffer, SAVING_SECONDS) if dirty else self.reload(buffer)):
            return self._files.last_read(buffer.path)
        self._report(buffer)
        why = (
            "the editor holds unsaved changes to it" if dirty else "the editor has not reloaded it"
        )
        raise Refusal(
            "disk_conflict",
            f"{buffer.path} changed on disk, and {why}. Ask the developer to compare the two and "
            "keep one, then read the file again.",
        )

    async def reload(self, buffer: Buffer) -> bool:
        """Has a clean buffer catch up, without ever forcing it: that could drop a keystroke."""
        if self._client.manages_documents:
            self._client.notify(wire.RELOAD, {"uri": buffer.uri})
        for _ in range(int(RELOAD_SECONDS / NUDGE_SECONDS)):
            if await self._settles(buffer, NUDGE_SECONDS):
                return True
            # Editors go by the modification time, and miss a write that kept it.
            with contextlib.suppress(OSError):
                os.utime(buffer.path)
        return False

    async def _settles(self, buffer: Buffer, seconds: float) -> bool:
        def level_or_closed() -> bool:
            is_open = self.buffers.by_uri.get(buffer.uri) is buffer
            return not is_open or self._is_level(buffer, self._files.disk(buffer.path))

        return await self.buffers.until(level_or_closed, seconds)

    def _is_level(self, buffer: Buffer, disk: DiskFile) -> bool:
        # The disk may have changed before the buffer was first seen. Then a buffer that the
        # editor calls clean differs from its supposed base.
        return self.buffers.descends_from(buffer, disk) and not (
            buffer.dirty is False and buffer.modified
        )

    def _report(self, buffer: Buffer) -> None:
        uri, when = self._reported
        if uri == buffer.uri and time.monotonic() < when + REMINDER_SECONDS:
            return
        self._reported = buffer.uri, time.monotonic()
        if self._client.manages_documents:
            self._client.notify(wire.CONFLICT, {"uri": buffer.uri})
        else:
            self._client.say(f"{buffer.path} changed on disk. Compare it, or revert the buffer.")
