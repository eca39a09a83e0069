"""Turns a call into a proposal, and queues it or has it accepted."""

import asyncio
from collections.abc import Callable, Collection

from redline.review.accept import Choice
from redline.review.calls import Caller, Edit, unknown_proposal
from redline.review.context import Context, computed
from redline.review.decisions import Decisions
from redline.review.draft.drafting import Draft
from redline.review.draft.faults import Faults
from redline.review.draft.reversal import moved_on, reversal
from redline.review.draft.targets import Target, targets_of
from redline.review.limits import MAX_LOADED, MAX_PENDING, MAX_REPLACEMENTS
from redline.review.proposal import Kind, Proposal
from redline.review.reply import Refusal
from redline.review.snapshot import Snapshot, required
from redline.review.ticket import Ticket
from redline.review.timeline import Moment
from redline.review.undo import Undo
from redline.text.text import name_of
from redline.text.trail import Trail

Found = dict[str, Snapshot | Refusal]


class Proposing:
    def __init__(self, context: Context, decisions: Decisions) -> None:
        self._context, self._queue, self._reviewer = context, context.queue, context.reviewer
        self._decisions = decisions

    async def edit(
        self, caller: Caller, new_id: str, edits: list[Edit], description: str
    ) -> Ticket:
        rules, trusted = self._reviewer.rules, caller.agent in self._queue.trusted
        faults = Faults(len(edits), len({edit.file_path for edit in edits}))
        draft = Draft(rules.settings, self._context.versions, caller, faults)
        for edit in edits:
            draft.weight += 500 + len(edit.content or edit.new_string)
            if edit.replace_all:  # It can make very many hunks of a small file.
                draft.weight += MAX_REPLACEMENTS

        def sort_out() -> tuple[list[Target], bool, str]:
            targets = targets_of(edits, rules, caller, faults)
            ends = [(t.spelled, t.path) for t in targets]
            ends += [(t.move_spelled, t.move_to) for t in targets if t.move_to]
            unasked = all(rules.auto_accepts(*end, trusted=trusted) for end in ends)
            return targets, unasked, _key(caller, edits)

        def proposal(found: Found) -> Proposal:
            draft.fill(targets, found)
            made = Proposal(new_id, caller, description, list(draft.plans), key)
            made.rebased, made.numbered = draft.rebased, draft.numbered
            discards = any(
                p.kind is Kind.DELETE and p.snapshot.unsaved for p in draft.plans.values()
            )
            made.automatic = unasked and not (draft.rebased or draft.numbered or discards)
            return made

        targets, unasked, key = await asyncio.to_thread(sort_out)
        paths = [path for each in targets for path in (each.path, each.move_to) if path]
        load = [each.path for each in targets if not (each.move_to or each.deleted)]
        return await self._propose(key, paths, load, draft, lambda: proposal, checking=unasked)

    async def revert(self, caller: Caller, new_id: str, proposal_id: str) -> Ticket:
        rules = self._reviewer.rules
        if ticket := self._decisions.tickets.get(proposal_id):
            if not ticket.ended and ticket.proposal.has("pending"):
                raise Refusal(
                    "invalid_request",
                    "That proposal is still pending. Decide the rest of it first.",
                )
            await asyncio.wait([ticket.reply])
        record = await self._context.records.get(proposal_id)
        if record is None:
            raise unknown_proposal(proposal_id)
        if not record.undo:
            raise Refusal("no_change", "Nothing of that proposal was applied. Nothing to revert.")
        closed = self._decisions.closing.recent.get(proposal_id)
        moments: dict[str, Moment] = {}
        undos: dict[str, list[Undo]] = {}
        for undo in record.undo:
            # A deleted file has no later life to follow. Its name may have.
            moment = (
                closed.moments.get(undo.path) if closed and undo.kind is not Kind.DELETE else None
            )
            path = moment.timeline.path if moment and moment.timeline else undo.path
            undos.setdefault(path, []).append(undo)
            if moment:
                moments[path] = moment
        paths = [*undos, *(undo.source for undo in record.undo if undo.source)]
        await asyncio.to_thread(lambda: [rules.admit(path, caller) for path in paths])
        draft = Draft(rules.settings, self._context.versions, caller, Faults(1, 1))
        key = _key(caller, record.id)

        def prepared() -> Callable[[Found], Proposal]:
            trails = {path: self._queue.trail_since(at) for path, at in moments.items()}
            return lambda found: proposal(found, trails)

        def proposal(found: Found, trails: dict[str, Trail]) -> Proposal:
            snapshots = {path: required(each) for path, each in found.items()}
            try:
                for path, steps in undos.items():
                    if (
                        path in record.displaced
                        and path not in trails
                        and steps[-1].kind is not Kind.DELETE
                    ):
                        raise moved_on(path)
                    draft.add(reversal(steps, snapshots[path], trails.get(path)), snapshots)
            except Refusal:
                if not record.reverted_by:
                    raise
                raise Refusal(
                    "no_change", f"That was already reverted, by {record.reverted_by}."
                ) from None
            description = f"Revert: {record.description or record.id}"
            return Proposal(new_id, caller, description, list(draft.plans), key, record.id)

        load = [path for path, steps in undos.items() if steps[0].kind is Kind.MODIFY]
        return await self._propose(key, paths, load, draft, prepared, checking=False)

    async def _propose(
        self,
        key: str,
        paths: list[str],
        load: Collection[str],
        draft: Draft,
        prepare: Callable[[], Callable[[Found], Proposal]],
        *,
        checking: bool,
    ) -> Ticket:
        """`prepare` runs once the files have been seen. What it gives runs in a thread."""
        context, decisions = self._context, self._decisions
        with await context.locks.acquire(paths) as hold:
            for joined in self._queue.proposals.values():
                if joined.key == key:
                    return decisions.tickets[joined.id]
            if len(self._queue.proposals) >= MAX_PENDING:
                raise Refusal(
                    "too_large",
                    f"{MAX_PENDING} proposals are pending. Wait until some are decided.",
                )
            load = load if len(load) <= MAX_LOADED else ()
            found = await self._reviewer.snapshots(paths, load=load, checking=checking)
            moments = context.see(found)
            sizes = (each.text.size for each in found.values() if isinstance(each, Snapshot))
            proposal = await computed(draft.weight + sum(sizes), prepare(), found)
            if draft.carried:
                self._require_no_repeat(key)
            for operation in proposal.operations:
                self._queue.pin(operation, moments[operation.path])
            ticket = decisions.open(proposal)
            if proposal.automatic:
                drafted = hold.handed_on(), draft.plans
                context.spawn(decisions.run_accept(ticket, Choice(), drafted))
            else:
                decisions.show(ticket)
            return ticket

    def _require_no_repeat(self, key: str) -> None:
        """A call that is sent twice must not land twice, though its version is still good."""
        earlier = [each.proposal for each in self._decisions.tickets.values()]
        earlier += [each.proposal for each in self._decisions.closing.recent.values()]
        for proposal in earlier:
            if proposal.key == key and proposal.has("accepted"):
                raise Refusal(
                    "stale_version",
                    f"This very call has already landed, as {proposal.id}. To make the change "
                    "once more, read the file again and send its new version.",
                )


def _key(caller: Caller, call: object) -> str:
    """Equal for identical calls."""
    return name_of(repr((call, caller.roots, caller.exclude)).encode())
