"""Carries out the developer's decisions: apply, save, then tell the agent."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any, TypeVar

from redline.review import outcome
from redline.review.applying import Choice, apply
from redline.review.limits import MAX_PENDING
from redline.review.problems import introduced
from redline.review.proposal import FileChange, Hunk, Proposal, mark
from redline.review.recent import Recent
from redline.review.record import Ledger
from redline.review.recording import record_of
from redline.review.reply import Refusal, Reply
from redline.review.reviewer import Reviewer
from redline.review.snapshot import Versions

logger = logging.getLogger(__name__)
T = TypeVar("T")


class Decisions:
    def __init__(self, reviewer: Reviewer, ledger: Ledger) -> None:
        self.reviewer = reviewer
        self.ledger = ledger
        self.queue = reviewer.queue
        self.versions = Versions()
        # Held while a text is read or changed, so that no call sees an edit half applied.
        self.lock = asyncio.Lock()
        self.recent: Recent[str, tuple[list[str], Reply]] = Recent(MAX_PENDING)
        self._tasks: set[asyncio.Task[Any]] = set()
        self.queue.on_stale = self._went_stale

    def spawn(self, work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def accept(self, proposal: Proposal, choice: Choice) -> bool:
        """Says whether anything landed. Cancelling the caller does not stop it halfway."""
        return await asyncio.shield(self.start_accepting(proposal, choice))

    def start_accepting(self, proposal: Proposal, choice: Choice) -> "asyncio.Task[bool]":
        return self.spawn(self._accept(proposal, choice))

    async def reject(self, proposal: Proposal, choice: Choice) -> None:
        async with self.lock:
            pending = choice.pending(proposal)
            mark(pending, "rejected")
            _note(proposal, choice, pending)
            await self._settle(proposal)

    async def withdraw(self, proposal: Proposal) -> None:
        async with self.lock:
            mark(list(proposal.hunks()), "withdrawn")
            await self._settle(proposal)

    def show(self, proposal: Proposal) -> None:
        """Puts the proposal before the developer, as it now stands."""
        proposal.automatic = False
        self.queue.on_change()
        self._record(proposal, outcome.interrupted(proposal, applying=False), final=False)

    async def _accept(self, proposal: Proposal, choice: Choice) -> bool:
        async with self.lock:
            if not (pending := choice.pending(proposal)):
                return False
            if not proposal.automatic:
                self._record(proposal, outcome.interrupted(proposal, applying=True), final=False)
            try:
                trouble = await apply(self.reviewer, proposal, choice)
            except Exception as error:
                proposal.failure = _as_refusal(error)
                mark(list(proposal.hunks()), "withdrawn")
                trouble = f"The edit was not applied. {proposal.failure.message}"
            if trouble and not proposal.automatic:
                self.reviewer.tell(trouble)
            _note(proposal, choice, [hunk for hunk in pending if hunk.state != "pending"])
            await self._settle(proposal)
            return any(hunk.state == "accepted" for hunk in pending)

    def _went_stale(self, proposal: Proposal) -> None:
        async def settle() -> None:
            async with self.lock:
                await self._settle(proposal)

        self.queue.on_change()
        self.spawn(settle())

    async def _settle(self, proposal: Proposal) -> None:
        """Saves the files that are decided, and closes the proposal once all are."""
        if proposal.closing:
            return
        proposal.closing = not proposal.has("pending")
        for file in proposal.files:
            if file.steps and file.unsaved_because is None and not file.having("pending"):
                try:
                    saving = not file.written
                    file.unsaved_because = await self.reviewer.save(file.path) if saving else ""
                except Exception as error:
                    file.unsaved_because = _as_refusal(error).message
        if proposal.closing:
            self.spawn(self._close(proposal))
            if not proposal.automatic:  # Only now, so that redrawing does not hold up the save.
                self.queue.on_change()
        else:
            self.show(proposal)

    async def _close(self, proposal: Proposal) -> None:
        try:
            findings = await self._findings(proposal)
            numbers = {
                file.path: self.reviewer.number(file.path)
                for file in proposal.files
                if not file.deletes and self._reachable(proposal, file)
            }
            reply = outcome.concluded(proposal, self.versions, numbers, findings)
        except Exception as error:
            reply = _as_refusal(error).reply
        self.queue.remove(proposal)
        self.recent.put(proposal.id, ([file.path for file in proposal.files], reply))
        proposal.outcome.set_result(reply)
        await asyncio.sleep(0.001)  # The reply goes out first.
        self._record(proposal, reply, final=True)
        self.queue.on_outcome(proposal)

    async def _findings(self, proposal: Proposal) -> outcome.Findings:
        asked = [
            (file, file.problems_before, self.reviewer.problems(file.path, fresh=True))
            for file in proposal.files
            if file.steps and file.problems_before
        ]
        findings: outcome.Findings = {}
        for file, first, second in asked:
            if second:
                before, after = await first, await second
                known = before is not None and after is not None
                findings[file] = introduced(before or [], after or []) if known else None
        return findings

    def _reachable(self, proposal: Proposal, file: FileChange) -> bool:
        """A reply quotes the file, so the fence must still let the agent in."""
        try:
            return self.reviewer.admit(file.spelled, proposal.caller) == file.path
        except Refusal:
            return False

    def _record(self, proposal: Proposal, reply: Reply, *, final: bool) -> None:
        self.ledger.put(record_of(proposal, reply, final=final))


def _as_refusal(error: Exception) -> Refusal:
    """A fault of Redline's own must still end in an answer."""
    if isinstance(error, Refusal):
        return error
    logger.error("unexpected error", exc_info=error)
    return Refusal(
        "write_failed",
        f"Redline met an unexpected {type(error).__name__}; its log has the details. "
        "Read the file to see what it holds now.",
    )


def _note(proposal: Proposal, choice: Choice, decided: list[Hunk]) -> None:
    if choice.note and decided:
        if len(decided) == proposal.size or (choice.hunks is None and choice.path is None):
            proposal.notes.append(choice.note)
        else:
            decided[0].note = choice.note
