"""Answers agents' calls on behalf of one reviewer."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import replace
from typing import Any

from redline.review import outcome
from redline.review.applying import Choice
from redline.review.calls import Caller, Edit, new_id, unknown_proposal
from redline.review.catch_up import catch_up, diff_room
from redline.review.decisions import Decisions
from redline.review.drafting import Draft
from redline.review.limits import MAX_PENDING
from redline.review.page import DEFAULT_LINES, page
from redline.review.proposal import Proposal
from redline.review.record import Ledger
from redline.review.reply import Refusal, Reply
from redline.review.reviewer import Reviewer
from redline.text.text import to_bytes
from redline.text.visible import label

POLL_SECONDS = 0.5


class Desk:
    def __init__(self, reviewer: Reviewer, ledger: Ledger) -> None:
        self._reviewer = reviewer
        self._queue = reviewer.queue
        self.decisions = Decisions(reviewer, ledger)
        self._versions = self.decisions.versions
        self._polling = False
        # All that an agent's process can ask for. Deciding is not among it.
        self._methods: dict[str, Callable[..., Awaitable[Reply]]] = {
            "read": self.read,
            "edit": self.edit,
            "write": self.write,
            "wait": self.wait,
            "revert": self.revert,
            "unsaved": self.unsaved,
        }

    async def answer(self, method: str, caller: Caller, arguments: dict[str, Any]) -> Reply:
        named = replace(caller, agent=label(caller.agent, 40))
        return await self._methods[method](named, **arguments)

    async def read(
        self,
        caller: Caller,
        file_path: str,
        offset: int = 1,
        limit: int = DEFAULT_LINES,
        column: int = 1,
        version: str = "",
    ) -> Reply:
        path = self._reviewer.admit(file_path, caller)
        async with self.decisions.lock:
            now = (await self._reviewer.snapshot(path)).require_file()
        since = ""
        if version:
            known = self._versions.text(path, version)
            news = catch_up(self._versions, known, now, diff_room(caller))
            changes = f"\n{news.diff}" if news.diff else f" {news.gap or 'None.'}"
            since = f"\n\nChanges since {version.strip()}:{changes}"
        room = caller.page_bytes - len(to_bytes(since))
        reply = page(now, self._versions.issue(now), offset, limit, column, room)
        reply.body += since
        return reply

    async def edit(self, caller: Caller, edits: list[dict[str, Any]], **options: Any) -> Reply:
        parsed = [Edit(**edit) for edit in edits]
        return await self._propose(caller, tuple(parsed), lambda d: d.edit(parsed), **options)

    async def write(
        self, caller: Caller, file_path: str, content: str, version: str = "", **options: Any
    ) -> Reply:
        key = file_path, content, version
        return await self._propose(caller, key, lambda draft: draft.write(*key), **options)

    async def revert(self, caller: Caller, proposal_id: str, **options: Any) -> Reply:
        record = self.decisions.ledger.get(proposal_id)
        if record is None:
            raise unknown_proposal(proposal_id)
        if not record.undo:
            raise Refusal("no_change", "Nothing of that proposal was applied. Nothing to revert.")
        return await self._propose(
            caller,
            record.id,
            lambda draft: draft.revert(record),
            description=f"Revert: {record.description or record.id}",
            needs_decision=True,
            **options,
        )

    async def wait(self, caller: Caller, proposal_id: str, wait_seconds: float) -> Reply:
        if proposal := self._queue.proposals.get(proposal_id):
            for file in proposal.files:
                self._reviewer.admit(file.path, caller)
            return await self._await(proposal, wait_seconds)
        if not (decided := self.decisions.recent.get(proposal_id)):
            raise unknown_proposal(proposal_id)
        paths, reply = decided
        for path in paths:
            self._reviewer.admit(path, caller)
        return reply

    async def unsaved(self, caller: Caller, paths: list[str]) -> Reply:
        """Which of these files have unsaved changes here, for choosing between windows."""
        return Reply("ok", files=[{"file": p} for p in paths if self._reviewer.has_unsaved(p)])

    async def _propose(
        self,
        caller: Caller,
        call: Hashable,
        fill: Callable[[Draft], Awaitable[None]],
        wait_seconds: float,
        new_proposal_id: str = "",
        description: str = "",
        needs_decision: bool = False,
    ) -> Reply:
        key = call, tuple(caller.roots), tuple(caller.exclude)
        async with self.decisions.lock:
            proposal = next((p for p in self._queue.proposals.values() if p.key == key), None)
            if proposal is None:
                if len(self._queue.proposals) >= MAX_PENDING:
                    raise Refusal(
                        "too_large",
                        f"{MAX_PENDING} proposals are pending. Wait until some are decided.",
                    )
                draft = Draft(self._reviewer, self._versions, caller)
                await fill(draft)
                proposal = Proposal(
                    new_proposal_id or new_id(),
                    caller,
                    label(description),
                    draft.files,
                    key,
                    rebased=draft.rebased,
                    numbered=draft.numbered,
                )
                self._enqueue(proposal, needs_decision or draft.rebased or draft.numbered)
        return await self._await(proposal, wait_seconds)

    def _enqueue(self, proposal: Proposal, needs_decision: bool) -> None:
        proposal.automatic = not needs_decision and all(
            self._reviewer.auto_accepts(file.spelled, file.path, proposal.caller.agent)
            for file in proposal.files
        )
        self._queue.add(proposal)
        if proposal.automatic:
            self.decisions.start_accepting(proposal, Choice())
            return
        self.decisions.show(proposal)
        # A file drafted early may have been typed in while a later one was opened.
        self._reviewer.poll()
        if not self._polling:
            self._polling = True
            self.decisions.spawn(self._poll())

    async def _poll(self) -> None:
        try:
            while self._queue.proposals:
                await asyncio.sleep(POLL_SECONDS)
                async with self.decisions.lock:
                    self._reviewer.poll()
        finally:
            self._polling = False

    async def _await(self, proposal: Proposal, seconds: float) -> Reply:
        proposal.waiters += 1
        try:
            if not proposal.outcome.done():
                await asyncio.wait([proposal.outcome], timeout=seconds)
        except asyncio.CancelledError:
            if proposal.waiters == 1:
                self.decisions.spawn(self.decisions.withdraw(proposal))
            raise
        finally:
            proposal.waiters -= 1
        return proposal.outcome.result() if proposal.outcome.done() else outcome.pending(proposal)
