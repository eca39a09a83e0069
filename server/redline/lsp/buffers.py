"""The editor's open documents, and how each stands to its file on disk."""

import asyncio
import contextlib
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from pygls.uris import to_fs_path

from redline.review.reply import Refusal
from redline.text.text import Text
from redline.workspace.disk import DiskFile
from redline.workspace.paths import canonical

# A save writes the text as it was a moment ago, while the developer types on.
RECENT_TEXTS = 64


def path_of(uri: str) -> str | None:
    spelled = to_fs_path(uri)
    return canonical(spelled) if spelled else None


@dataclass(eq=False)
class Buffer:
    uri: str
    path: str
    version: int
    text: Text
    base: DiskFile | None = None  # the state of the disk that the text descends from
    only_accepted: Text | None = None  # a text that holds accepted edits and no typing
    drifted: bool = False  # a change could not be replayed, so `text` may be wrong
    resynced_at: int = -1
    # What a client that answers redline/open said last.
    encoding: str | None = None
    dirty: bool | None = None
    read_only: bool = False
    checked: bool = False

    @cached_property
    def spelled(self) -> str:
        return to_fs_path(self.uri) or self.path

    @property
    def modified(self) -> bool:
        try:
            return self.base is None or not self.text.reads_as(self.base.text)
        except Refusal:  # The file cannot be decoded, so nothing shows that it is the same.
            return True


class Buffers:
    def __init__(self) -> None:
        self.by_uri: dict[str, Buffer] = {}
        self._by_path: dict[str, list[Buffer]] = {}
        self._recent: deque[tuple[Buffer, Text]] = deque(maxlen=RECENT_TEXTS)
        self._waiters: set[asyncio.Event] = set()

    def add(self, buffer: Buffer) -> None:
        self.remove(buffer.uri)
        self.by_uri[buffer.uri] = buffer
        self._by_path.setdefault(buffer.path, []).append(buffer)

    def remove(self, uri: str) -> None:
        if buffer := self.by_uri.pop(uri, None):
            self._by_path[buffer.path].remove(buffer)
            if not self._by_path[buffer.path]:
                del self._by_path[buffer.path]

    def of(self, path: str) -> Buffer | None:
        """A link and its target can both be open. Unsaved changes win, then the later one."""
        buffers = self._by_path.get(path, [])
        if len(buffers) > 1:
            return max(reversed(buffers), key=lambda buffer: buffer.modified)
        return buffers[0] if buffers else None

    def all_of(self, path: str) -> list[Buffer]:
        return self._by_path.get(path, [])

    def relink(self, path: str) -> None:
        """Files a buffer anew if the link that it was opened through now leads elsewhere."""
        for buffer in list(self.all_of(path)):
            if buffer.spelled != path and (now := canonical(buffer.spelled)) != path:
                self.remove(buffer.uri)
                buffer.path = now
                self.add(buffer)

    def advance(self, buffer: Buffer, text: Text) -> None:
        self._recent.append((buffer, buffer.text))
        buffer.text, buffer.dirty = text, None

    def descends_from(self, buffer: Buffer, disk: DiskFile) -> bool:
        """Whether the buffer has caught up with the disk, by saving or by reloading."""
        if buffer.base is None or buffer.base.data != disk.data:
            earlier = (text for owner, text in self._recent if owner is buffer)
            if disk.data is None or not any(map(disk.text.reads_as, (buffer.text, *earlier))):
                return False
            # What came before is history now: a checkout of it is a change like any other.
            others = [entry for entry in self._recent if entry[0] is not buffer]
            self._recent = deque(others, maxlen=RECENT_TEXTS)
        buffer.base = disk
        return True

    def wake(self) -> None:
        for waiter in self._waiters:
            waiter.set()

    async def until(self, condition: Callable[[], object], seconds: float) -> bool:
        """Waits for the editor's messages to make the condition true."""
        if not condition():
            with self._waiter() as woken, contextlib.suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    while await woken.wait() and not condition():
                        woken.clear()
        return bool(condition())

    @contextlib.contextmanager
    def _waiter(self) -> Iterator[asyncio.Event]:
        self._waiters.add(woken := asyncio.Event())
        try:
            yield woken
        finally:
            self._waiters.remove(woken)
