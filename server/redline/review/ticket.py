"""What goes on around a proposal in one process, none of which is stored."""

import asyncio
import time
from dataclasses import dataclass, field

from redline.review.operation import Operation
from redline.review.problems import Reading
from redline.review.proposal import Proposal
from redline.review.reply import Reply
from redline.review.reviewer import Reviewer


@dataclass(eq=False)
class Ticket:
    proposal: Proposal
    # None if the proposal has gone to another reviewer.
    reply: "asyncio.Future[Reply | None]" = field(default_factory=asyncio.Future)
    waiters: int = 0
    owners: int = 0  # of the waiters, those whose calls made it
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)  # one decision at a time
    saves: set["asyncio.Task[None]"] = field(default_factory=set)
    readings: dict[Operation, list[Reading]] = field(default_factory=dict)
    changed_at: float = field(default_factory=time.monotonic)
    pausing: "asyncio.Task[None] | None" = None
    storing: asyncio.TimerHandle | None = None
    interrupted: bool = False  # an accept was, by a restart or by an editor that went silent
    ended: bool = False

    @property
    def is_unconfirmed(self) -> bool:
        return any(operation.unconfirmed for operation in self.proposal.operations)

    @property
    def is_busy(self) -> bool:
        """Whether some task is at work on it, and will settle it."""
        return self.ended or self.turn.locked() or bool(self.saves)

    @property
    def can_revive(self) -> bool:
        return any(hunk.state == "stale" and not hunk.verdict for hunk in self.proposal.hunks())

    def note_readings(self, before: dict[Operation, list[Reading]], reviewer: Reviewer) -> None:
        """Adds what the checker says just after an accept, unless the last reading is to come."""
        last = not self.proposal.has("pending")
        for operation, readings in before.items():
            self.readings.setdefault(operation, []).extend(readings)
            if not last and (asked := reviewer.problems(operation.path, fresh=True)):
                self.readings[operation].append(Reading(operation.text, asked))

    def stop_timers(self) -> None:
        for timer in self.pausing, self.storing:
            if timer:
                timer.cancel()
