"""What has become of a proposal, worked out from its files as they are now.

It is a value: `replies` words it for agents, and `notices` for the developer.
"""

from collections import Counter
from dataclasses import dataclass, replace
from enum import Enum
from typing import Literal

from redline.review.pieces import Piece, reconciled, survives, whole_marks
from redline.review.proposal import Hunk, Kind, Operation, Proposal
from redline.review.reply import Refusal, Status
from redline.review.snapshot import Snapshot, missing
from redline.text.change import Change
from redline.text.diff import differences
from redline.text.text import Text
from redline.text.trail import GUESSED

Fate = Literal["applied", "pending", "rejected", "undone", "overwritten", "stale", "withdrawn"]


class OnDisk(Enum):
    """How the disk stands to the hunks that are in the text."""

    HAS = "has them"
    LACKS = "lacks some"
    KEEPS_UNDONE = "has them, and some that were undone since"
    UNKNOWN = "cannot be read"


@dataclass(frozen=True)
class FileOutcome:
    operation: Operation
    fates: dict[Hunk, Fate]
    amended: bool
    on_disk: OnDisk
    now: Snapshot | None  # None if the agent may no longer see it, or it cannot be read
    believed: Text  # what the agent would take the text to be, from its own edits alone

    @property
    def applied(self) -> list[Hunk]:
        return [hunk for hunk, fate in self.fates.items() if fate == "applied"]

    def did(self, kind: Kind) -> bool:
        whole = self.operation.whole
        return bool(whole and self.operation.kind is kind and self.fates[whole] == "applied")


@dataclass(frozen=True)
class Outcome:
    proposal: Proposal
    status: Status
    files: list[FileOutcome]
    counts: Counter[Fate]
    failure: Refusal | None  # why nothing, or not all, could be applied


def outcome_of(proposal: Proposal, snapshots: dict[Operation, Snapshot | None]) -> Outcome:
    """The operations have followed their snapshots."""
    session = proposal.caller.session
    files = [_file(each, snapshots[each], session) for each in proposal.operations]
    counts = Counter(fate for file in files for fate in file.fates.values())
    failure = proposal.failure
    status: Status
    if not proposal.closed:
        status = "pending"
    elif counts["applied"]:
        status = "accepted" if counts["applied"] == proposal.size else "partial"
    elif any(operation.unconfirmed for operation in proposal.operations):
        status = "refused"
        failure = Refusal(
            "no_editor",
            "The editor was sent this edit and never confirmed it, so it is not known whether it "
            "landed. Read the file before you resend anything.",
        )
    elif failure:
        status = "refused"
    elif counts["rejected"] or counts["undone"]:
        status = "rejected"
    elif counts["withdrawn"]:
        status = "withdrawn"
    else:
        status = "refused"
        gone = [o for o in proposal.operations if not o.exists and o.kind is not Kind.CREATE]
        failure = missing(gone[0].path) if gone else None
    return Outcome(proposal, status, files, counts, failure)


def _file(operation: Operation, now: Snapshot | None, session: str) -> FileOutcome:
    whole = whole_marks(operation.trail, operation.text)
    edited = [piece for piece in operation.pieces if piece.present and piece.mark not in whole]
    lost = [piece for piece in edited if not survives(operation.trail, operation.text, piece)]
    overwritten = {each for piece in lost for each in piece.hunks}
    fates: dict[Hunk, Fate] = {}
    for hunk in operation.hunks:
        if hunk.state == "accepted":
            fates[hunk] = "overwritten" if hunk.id in overwritten else "applied"
        elif hunk.verdict == "undone":
            fates[hunk] = "undone" if operation.exists or hunk is operation.whole else "overwritten"
        else:
            fates[hunk] = hunk.state
    applied = [hunk for hunk, fate in fates.items() if fate == "applied"]
    return FileOutcome(
        operation,
        fates,
        bool(applied) and (operation.amended or len(lost) < len(edited)),
        _on_disk(operation, now, set(lost)),
        now,
        _believed(operation, applied, session),
    )


def _believed(operation: Operation, applied: list[Hunk], session: str) -> Text:
    if operation.kind is Kind.CREATE:
        return Text.of(applied[0].proposed.data if applied else b"")
    own = {hunk.proposed for hunk in applied if hunk is not operation.whole}
    marks = [mark for mark in operation.trail.marks if mark.by == session or mark[:3] in own]
    if len(marks) == len(operation.trail.marks) and own <= {mark[:3] for mark in marks}:
        return operation.text
    changes: list[Change] = sorted({*own, *(mark.change for mark in marks)})
    apart = changes[:1]
    for change in changes[1:]:
        if change.start >= apart[-1].end:
            apart.append(change)
    return Text.of(operation.base.lf()).replace(apart)


def _on_disk(operation: Operation, now: Snapshot | None, lost: set[Piece]) -> OnDisk:
    if now is None:
        return OnDisk.UNKNOWN
    if now.disk.data is None:
        return OnDisk.LACKS if operation.exists else OnDisk.HAS
    saved = now.disk.text
    if saved.reads_as(operation.text) or not operation.pieces:
        return OnDisk.HAS
    copies = [replace(piece) for piece in operation.pieces]
    trail = operation.trail.followed(differences(operation.text, saved), GUESSED)
    trail = reconciled(trail, saved, copies)
    whole = whole_marks(trail, saved)
    on_disk = OnDisk.HAS
    for piece, copy in zip(operation.pieces, copies, strict=True):
        there = copy.mark in whole or (copy.present and survives(trail, saved, copy))
        if piece.present and not there and piece not in lost:
            return OnDisk.LACKS
        if there and not piece.present:
            on_disk = OnDisk.KEEPS_UNDONE
    return on_disk
