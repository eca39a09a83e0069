"""The reviewer for an editor: buffers where they can carry an edit, the disk where they cannot."""

import asyncio
from collections.abc import Awaitable

from redline.lsp import wire
from redline.lsp.buffers import Buffer
from redline.lsp.client import Client
from redline.lsp.documents import MIRROR_SECONDS, Documents
from redline.lsp.mirror import Move
from redline.review.limits import MAX_FILE_BYTES
from redline.review.problems import Problem
from redline.review.reply import Refusal
from redline.review.reviewer import Plan
from redline.review.settings import Settings
from redline.review.snapshot import Snapshot
from redline.text.change import Change
from redline.text.text import Text
from redline.workspace.disk import require_text, too_large
from redline.workspace.files import Files

ECHO_SECONDS = 3.0
DIAGNOSTICS_SECONDS = 3.0


class Editor(Files):
    def __init__(self, client: Client, settings: Settings) -> None:
        super().__init__((), settings, client.say)
        self.client = client
        self.documents = Documents(client, self)
        self.buffers = self.documents.buffers

    def has_unsaved(self, path: str) -> bool:
        buffer = self.buffers.of(path)
        return buffer is not None and (buffer.drifted or buffer.modified)

    def number(self, path: str) -> int:
        buffer = self.buffers.of(path)
        return buffer.version if buffer else 0

    def encoding(self, path: str) -> str:
        known = (buffer.encoding for buffer in reversed(self.buffers.all_of(path)))
        return next(filter(None, known), self.settings.encoding)

    def follow(self, path: str) -> None:
        buffer = self.buffers.of(path)
        if buffer is None:
            super().follow(path)
        elif not buffer.drifted and self.buffers.descends_from(
            buffer, self.disk(path, lazily=True)
        ):
            self.queue.follow(path, buffer.text)

    async def snapshot(self, path: str) -> Snapshot:
        buffer = await self.documents.open(path)
        disk = await self.documents.level(buffer) if buffer else None
        if buffer is None or disk is None:
            return await super().snapshot(path)
        if buffer is not self.buffers.of(path) or buffer.drifted:  # It changed during the wait.
            return await self.snapshot(path)
        if buffer.text.size > MAX_FILE_BYTES:
            raise too_large(path)
        require_text(path, buffer.text)
        # Saving an altered buffer would rewrite line endings, or bytes that did not decode.
        altered = disk.lossy or disk.text.raw_digest != buffer.text.raw_digest
        unsaved = buffer.modified or bool(altered and buffer.dirty)
        exists = unsaved or disk.data is not None
        on_disk = not unsaved and (altered or not exists)
        text = disk.text if on_disk else buffer.text
        self.queue.follow(path, text)
        return Snapshot(path, text, buffer.version, unsaved, exists, on_disk)

    def check(self, snapshot: Snapshot, changes: list[Change], starts: list[int]) -> None:
        if (buffer := self.buffers.of(snapshot.path)) and buffer.read_only:
            raise _read_only(f"The editor holds {snapshot.path} read-only")
        super().check(snapshot, changes, starts)

    async def apply(self, plans: list[Plan], label: str) -> None:
        for plan in plans:
            if plan.deletes and plan.snapshot.unsaved:
                raise Refusal("disk_conflict", f"{plan.snapshot.path} has unsaved changes.")
        direct = [plan for plan in plans if plan.snapshot.on_disk or plan.deletes]
        buffered = [plan for plan in plans if not (plan.snapshot.on_disk or plan.deletes)]
        with self.staged(direct) as commit:
            if not commit or not await self._edit(buffered, label):
                return
            commit()
        behind = [self.buffers.of(plan.snapshot.path) for plan in direct if not plan.deletes]
        if any(behind):
            await asyncio.gather(*map(self.documents.reload, filter(None, behind)))

    async def _edit(self, plans: list[Plan], label: str) -> bool:
        """Says whether the buffers now show the plans. False means that a text moved first."""
        targets: dict[Buffer, Plan] = {}
        for plan in plans:
            buffer = self.buffers.of(plan.snapshot.path)
            if buffer is None or buffer.drifted or buffer.text is not plan.snapshot.text:
                return False
            targets[buffer] = plan
        edited = {buffer.uri: plan for buffer, plan in targets.items() if plan.changes}
        with self.documents.sync.holding(buffer.path for buffer in targets) as held:

            def shown() -> bool:
                return all(_echo(held[p.snapshot.path], p) is not None for p in edited.values())

            def moved() -> bool:
                return any(
                    self.buffers.of(buffer.path) is not buffer
                    or buffer.version != plan.snapshot.number
                    for buffer, plan in targets.items()
                )

            # The editor's reply comes before the didChange that it caused.
            if edited and not await self.client.apply(edited, f"Edit from {label}"):
                if await self.buffers.until(moved, MIRROR_SECONDS):
                    return False
                raise _read_only("The editor refused the edit, so the file may be read-only")
            complete = await self.buffers.until(shown, ECHO_SECONDS)
            for buffer, plan in targets.items():
                self._land(buffer, plan, held[buffer.path])
        if not complete:  # Trying again could apply it twice.
            raise Refusal(
                "stale_version",
                "The editor took the edit, but never showed the planned text; it may have been "
                "typed in at that moment. Read the file again before you resend anything.",
            )
        return True

    def _land(self, buffer: Buffer, plan: Plan, moves: list[Move]) -> None:
        if plan.changes:
            if (index := _echo(moves, plan)) is None:
                return
            plan.result = moves[index].after
            del moves[: index + 1]
        if not plan.snapshot.unsaved or _holds(buffer.only_accepted, plan.snapshot.text):
            buffer.only_accepted = plan.result
        plan.on_landed(plan)

    async def save(self, path: str) -> str:
        buffer = self.buffers.of(path)
        if buffer is None:
            self.follow(path)
            return ""
        if reason := self._reason_not_to_save(buffer):
            return reason
        if buffer.modified:
            params = {"uri": buffer.uri, "version": buffer.version}
            result = await self.client.ask(wire.SAVE, params)
            # Save actions change the text, and the agent must hear of that.
            await self.buffers.until(lambda: buffer.version >= result["version"], MIRROR_SECONDS)
            if not result["saved"]:
                typed = result.get("moved")
                return _TYPING if typed else "the editor could not save it. Tell the developer."
        return ""

    def _reason_not_to_save(self, buffer: Buffer) -> str:
        disk = self.disk(buffer.path)
        if not self.buffers.descends_from(buffer, disk):
            return "the file changed on disk meanwhile. The developer must compare the two."
        if not buffer.modified:
            return ""
        if not self.client.manages_documents or self.settings.save == "never":
            return "the developer saves files themselves. Ask them to, before you run anything."
        if _holds(buffer.only_accepted, buffer.text):
            return ""
        if self.settings.save == "clean":
            return _TYPING
        if disk.lossy or (buffer.text.endings and disk.text.endings - buffer.text.endings):
            return "saving would rewrite bytes that the editor altered on loading the file."
        return ""

    def problems(self, path: str, *, fresh: bool) -> Awaitable[list[Problem] | None] | None:
        buffer = self.buffers.of(path)
        if buffer is None or not buffer.checked:
            return None
        params = {"uri": buffer.uri, "fresh": fresh}
        answer = self.client.ask(wire.DIAGNOSTICS, params, DIAGNOSTICS_SECONDS)
        return asyncio.create_task(_problems(answer, buffer.text))


async def _problems(answer: Awaitable[list[wire.Json] | None], text: Text) -> list[Problem] | None:
    def line_text(line: int) -> bytes:
        start = text.line_start(line)
        return text.slice(start, min(text.line_end(line), start + 200))

    try:
        found = await answer
    except Refusal:
        return None
    if found is None:
        return None
    return [
        Problem(p["severity"], p["message"], p["source"], p["line"], line_text(p["line"]))
        for p in found
    ]


_TYPING = "the buffer also holds the developer's unsaved typing. Ask them to save it."


def _read_only(why: str) -> Refusal:
    return Refusal("read_only", f"{why}. Ask the developer to make it writable.")


def _holds(expected: Text | None, text: Text) -> bool:
    return expected is not None and expected.reads_as(text)


def _echo(moves: list[Move], plan: Plan) -> int | None:
    """Which of the moves brought the buffer to the planned text."""
    return next((i for i, move in enumerate(moves) if move.after.reads_as(plan.result)), None)
