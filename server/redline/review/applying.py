"""Lands the hunks of one accept, following the text until the reviewer takes them."""

from dataclasses import dataclass, field
from functools import partial

from redline.review.planning import Amendment, amended_changes, changes_of
from redline.review.proposal import FileChange, Hunk, Proposal, mark
from redline.review.reply import Refusal
from redline.review.reviewer import Plan, Reviewer
from redline.review.snapshot import Snapshot
from redline.review.undo import Step

ATTEMPTS = 30  # Each is one round trip, and must fit between two keystrokes.


@dataclass(frozen=True)
class Choice:
    """What a decision covers: some hunks, else one file, else the whole proposal."""

    hunks: frozenset[int] | None = None
    path: str | None = None
    note: str = ""
    amendments: dict[str, Amendment] = field(default_factory=dict)

    def within(self, file: FileChange) -> list[Hunk]:
        if self.path not in (None, file.path):
            return []
        return [hunk for hunk in file.hunks if self.hunks is None or hunk.id in self.hunks]

    def pending(self, proposal: Proposal) -> list[Hunk]:
        return [h for file in proposal.files for h in self.within(file) if h.state == "pending"]


async def apply(reviewer: Reviewer, proposal: Proposal, choice: Choice) -> str:
    """All of the choice or none. Returns what to tell the developer if it did not land."""
    chosen = {file: choice.within(file) for file in proposal.files}
    hunks = [hunk for each in chosen.values() for hunk in each]
    attempts = 0
    while files := [f for f in chosen if any(hunk.state == "pending" for hunk in chosen[f])]:
        if (attempts := attempts + 1) > ATTEMPTS:
            return "The text kept changing, so nothing was applied. Accept again."
        snapshots = {file: await _snapshot(reviewer, proposal, file) for file in files}
        if any(hunk.state == "stale" for hunk in hunks):
            mark(hunks, "stale")
            return "The text has changed since this was proposed, so it was not applied."
        if any(file.text is not now.text for file, now in snapshots.items()):
            continue  # A keystroke came while another file was being checked.
        plans = [_plan(reviewer, file, now, choice) for file, now in snapshots.items()]
        if None in plans:
            return (
                "The file has changed in the places that you amended, so nothing was applied. "
                "Copy what you need, close the amendment and open it again."
            )
        for file in files:
            if not (file.steps or file.creates or file.deletes):
                file.problems_before = reviewer.problems(file.path, fresh=False)
        await reviewer.apply(list(filter(None, plans)), proposal.caller.agent)
    return ""


async def _snapshot(reviewer: Reviewer, proposal: Proposal, file: FileChange) -> Snapshot:
    if reviewer.admit(file.spelled, proposal.caller) != file.path:
        raise Refusal("stale_version", f"{file.spelled} now leads to another file. Read it again.")
    now = await reviewer.snapshot(file.path)
    if not file.creates:
        return now.require_file()
    if now.exists:
        mark(file.hunks, "stale")
    return now


def _plan(reviewer: Reviewer, file: FileChange, now: Snapshot, choice: Choice) -> Plan | None:
    hunks = [hunk for hunk in choice.within(file) if hunk.state == "pending"]
    amendment = choice.amendments.get(file.path) if choice.hunks is None else None
    changes = amended_changes(file, amendment) if amendment else changes_of(hunks)
    if changes is None:
        return None
    reviewer.check(now, changes, [])
    landed = partial(_landed, reviewer, file, hunks, amendment is not None)
    return Plan(now, changes, landed, file.deletes and not amendment)


def _landed(
    reviewer: Reviewer, file: FileChange, hunks: list[Hunk], amended: bool, plan: Plan
) -> None:
    before = plan.snapshot.text
    reviewer.queue.follow(file.path, before)  # A buffer may have moved on during a disk write.
    file.land(hunks, plan.result)
    file.amended |= amended
    file.written = plan.snapshot.on_disk
    file.steps.append(Step(before, plan.changes, plan.result))
    reviewer.queue.follow(file.path, plan.result, before, plan.changes)
