"""The reviewer for files on disk. The terminal uses it as it is; an editor adds its buffers."""

import contextlib
from collections.abc import Awaitable, Callable, Iterator

from redline.review.calls import Caller
from redline.review.limits import MAX_EDITS
from redline.review.problems import Problem
from redline.review.queue import Queue
from redline.review.recent import Recent
from redline.review.reply import Refusal
from redline.review.reviewer import Plan
from redline.review.settings import Settings
from redline.review.snapshot import Snapshot
from redline.text.change import Change
from redline.workspace import fence
from redline.workspace.disk import DiskFile, Signature, read_bytes, require_text, signature
from redline.workspace.writer import Write, require_writable

CACHED_BYTES = 16 * 2**20


class Files:
    def __init__(
        self, folders: fence.Folders, settings: Settings, tell: Callable[[str], None]
    ) -> None:
        self.folders = folders
        self.settings = settings
        self.queue = Queue()
        self._tell = tell
        # Decoded files, reused only while their bytes are the same.
        self._cache: Recent[str, tuple[Signature, DiskFile]] = Recent(MAX_EDITS, CACHED_BYTES)

    def admit(self, spelled: str, caller: Caller) -> str:
        return fence.admit(spelled, caller, self.folders, self.settings)

    def auto_accepts(self, spelled: str, path: str, agent: str) -> bool:
        wanted = agent in self.queue.trusted or fence.matches(
            self.settings.auto_accept, path, self.folders
        )
        return wanted and not fence.always_reviewed(spelled, path, self.folders)

    def has_unsaved(self, path: str) -> bool:
        return False

    def number(self, path: str) -> int:
        return 0

    async def snapshot(self, path: str) -> Snapshot:
        disk = self.disk(path)
        require_text(path, disk.text)
        self.queue.follow(path, disk.text)
        return Snapshot(path, disk.text, exists=disk.data is not None)

    def check(self, snapshot: Snapshot, changes: list[Change], starts: list[int]) -> None:
        require_writable(snapshot.path)
        disk = self.last_read(snapshot.path)
        disk.check_encodable(changes)
        if snapshot.on_disk and disk.lossy:
            disk.check_ascii(changes, starts)

    async def apply(self, plans: list[Plan], label: str) -> None:
        with self.staged(plans) as commit:
            if commit:
                commit()

    async def save(self, path: str) -> str:
        return ""

    def problems(self, path: str, *, fresh: bool) -> Awaitable[list[Problem] | None] | None:
        return None

    def tell(self, message: str) -> None:
        self._tell(message)

    def poll(self) -> None:
        for path in self.queue.paths:
            with contextlib.suppress(Refusal):  # The accept will meet it again and report it.
                self.follow(path)

    def follow(self, path: str) -> None:
        disk = self.disk(path, lazily=True)
        if disk.data is not None:
            self.queue.follow(path, disk.text)

    def encoding(self, path: str) -> str:
        return self.settings.encoding

    def disk(self, path: str, *, lazily: bool = False) -> DiskFile:
        """Reads the file. `lazily` trusts its size and times, which is enough for previews."""
        now, encoding = signature(path), self.encoding(path)
        then, disk = self._cache.get(path) or (None, None)
        data = disk.data if disk and lazily and now == then else read_bytes(path)
        if not disk or disk.data != data or disk.configured != encoding:
            disk = DiskFile(data, encoding)
        self._remember(path, now, disk)
        return disk

    def last_read(self, path: str) -> DiskFile:
        cached = self._cache.get(path)
        return cached[1] if cached else self.disk(path)

    @contextlib.contextmanager
    def staged(self, plans: list[Plan]) -> Iterator[Callable[[], None] | None]:
        """Prepares every write. Gives the call that makes them, or None if a file has moved on."""
        with contextlib.ExitStack() as stack:
            writes: list[tuple[Plan, DiskFile, Write]] = []
            for plan in plans:
                path = plan.snapshot.path
                old = self.last_read(path)
                if old.text.raw_digest != plan.snapshot.text.raw_digest or (
                    plan.snapshot.exists != (old.data is not None)
                ):
                    break
                new = old.edited(plan.edits, plan.result)
                if plan.deletes:
                    new = DiskFile(None, old.configured)
                writes.append((plan, new, stack.enter_context(Write(path, old.data, new.data))))

            def commit() -> None:
                if all(write.is_current() for _, _, write in writes):
                    for plan, new, write in writes:
                        write.commit()
                        self._remember(plan.snapshot.path, None, new)
                        plan.on_landed(plan)

            yield commit if len(writes) == len(plans) else None

    def _remember(self, path: str, now: Signature, disk: DiskFile) -> None:
        self._cache.put(path, (now, disk), len(disk.data or b""))
