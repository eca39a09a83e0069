"""Ends a proposal, records it, and keeps it at hand so that later replies are still true."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace

from redline.review import notices
from redline.review.context import Context
from redline.review.limits import MAX_LOADED, MAX_PENDING
from redline.review.outcome import Outcome, outcome_of
from redline.review.problems import Problem, Reading, findings
from redline.review.proposal import Kind, Operation, Proposal
from redline.review.recent import Recent
from redline.review.recording import record_of
from redline.review.replies.decided import decided
from redline.review.reply import Reply, as_refusal
from redline.review.snapshot import Snapshot
from redline.review.ticket import Ticket
from redline.review.timeline import Moment
from redline.review.undo import undo_of

MAX_KEPT_BYTES = 64 * 2**20


@dataclass
class Closed:
    proposal: Proposal
    moments: dict[str, Moment]  # of each file, when the record was made
    heard: bool = False  # an agent has had the outcome
    recorded: bool = False


class Closing:
    def __init__(self, context: Context) -> None:
        self._context, self._queue, self._reviewer = context, context.queue, context.reviewer
        self.recent: Recent[str, Closed] = Recent(MAX_PENDING, MAX_KEPT_BYTES)
        self.on_outcome: Callable[[Outcome], None] = lambda _: None

    async def close(self, ticket: Ticket) -> None:
        context, proposal = self._context, ticket.proposal
        proposal.close()
        self._queue.remove(proposal)
        if not proposal.automatic:
            self._queue.on_change()
        try:
            await self._check(ticket)
            # No agent may hear "rejected" of a proposal that a restart would bring back.
            if context.shelf.holds(proposal) or not ticket.waiters:
                context.shelf.keep(proposal)
                await context.shelf.stored(proposal)
            outcome = await self.outcome(proposal)
            reply = decided(outcome, context.versions)
        except Exception as error:
            ticket.reply.set_result(as_refusal(error).reply)
            return
        closed = self.remember(proposal, heard=ticket.waiters > 0)
        ticket.reply.set_result(reply)
        self.record(closed, outcome, reply)
        self.on_outcome(outcome)
        if not proposal.automatic and (
            notice := notices.ending(outcome, self._reviewer.rules.name)
        ):
            self._reviewer.tell(notice)
        for operation in proposal.operations:
            if operation.draft and not operation.amending_from:  # No editor has it to hand back.
                context.spawn(self._hand_back(operation.path, operation.draft.text.raw()))

    def remember(self, proposal: Proposal, *, heard: bool) -> Closed:
        moments = {each.path: self._queue.moment(each.path) for each in proposal.operations}
        closed = Closed(proposal, {path: at for path, at in moments.items() if at}, heard)
        size = sum(each.base.size + 500 * len(each.hunks) for each in proposal.operations)
        for dropped in self.recent.put(proposal.id, closed, size):
            dropped.heard = True  # The history answers for it from here on.
            self._tidy(dropped)
        return closed

    def record(self, closed: Closed, outcome: Outcome, reply: Reply) -> None:
        undo = list(filter(None, map(undo_of, closed.proposal.operations)))
        signatures = {file.now.path: file.now.signature for file in outcome.files if file.now}
        stored = self._context.records.put(record_of(closed.proposal, reply, undo, signatures))

        async def tidy_once_stored() -> None:
            await stored
            self.note_recorded(closed)

        self._context.spawn(tidy_once_stored())

    def note_recorded(self, closed: Closed) -> None:
        closed.recorded = True
        self._tidy(closed)

    async def reply(self, closed: Closed) -> Reply:
        reply = decided(await self.outcome(closed.proposal), self._context.versions)
        closed.heard = True
        self._tidy(closed)
        return reply

    async def outcome(self, proposal: Proposal) -> Outcome:
        context, operations = self._context, proposal.operations
        paths = [self._queue.path_of(operation) for operation in operations]
        refused, found = await asyncio.gather(
            # A reply quotes the files, so the fence must still let the agent in.
            asyncio.to_thread(context.refusals, operations, proposal.caller),
            context.look(paths, lazily=False),
        )
        snapshots: dict[Operation, Snapshot | None] = {}
        for operation in operations:
            self._queue.catch_up(operation)
            now = None if operation in refused else found.get(operation.path)
            if now and now.exists and now.text is not operation.text:  # It changed just now.
                now = replace(now, text=operation.text)
            snapshots[operation] = now
        return outcome_of(proposal, snapshots)

    def _tidy(self, closed: Closed) -> None:
        """Until then a restart brings it back, to be worked out anew."""
        if closed.heard and closed.recorded:
            self._context.shelf.drop(closed.proposal)

    async def _check(self, ticket: Ticket) -> None:
        """Finds the problems that the accepted hunks brought."""
        placed = [each for each in ticket.proposal.operations if each.act and each.act.done]
        created = [each for each in placed if each.kind is Kind.CREATE]
        fresh = [each.path for each in placed if each in created or each in ticket.readings]
        if fresh and len(placed) <= MAX_LOADED:
            await self._reviewer.snapshots(fresh, load=fresh, checking=True)
        for operation in created:
            nothing: asyncio.Future[list[Problem] | None] = asyncio.Future()
            nothing.set_result([])
            ticket.readings[operation] = [Reading(operation.base, nothing)]
        asked = [
            (operation, [*readings, Reading(operation.text, last)])
            for operation, readings in ticket.readings.items()
            if (last := self._reviewer.problems(operation.path, fresh=True))
        ]
        for operation, readings in asked:
            operation.findings = await findings(readings)

    async def _hand_back(self, path: str, text: bytes) -> None:
        copy = await self._context.shelf.keep_copy(path, text)
        name = self._reviewer.rules.name(path)
        self._reviewer.tell(f"Your amendment to {name} was not applied. It is in {copy}")
