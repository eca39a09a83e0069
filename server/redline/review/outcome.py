"""What has become of a proposal, worked out from its files as they are now.

It is a value: `replies` words it for agents, and `notices` for the developer.
"""

from collections import Counter
from dataclasses import dataclass, replace
from enum import Enum
from typing import Literal

from redline.review.operation import Hunk, Kind, Operation
from redline.review.pieces import Piece, reconciled, resembles, survivors, whole_marks
from redline.review.proposal import Proposal
from redline.review.reply import Refusal, Status
from redline.review.snapshot import Snapshot, missing
from redline.review.versions import Versions
from redline.text.change import Change, Shift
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


def outcome_of(
    proposal: Proposal, snapshots: dict[Operation, Snapshot | None], versions: Versions
) -> Outcome:
    """The operations have followed their snapshots."""
    files = [_file(each, snapshots[each], versions) for each in proposal.operations]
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


def _file(operation: Operation, now: Snapshot | None, versions: Versions) -> FileOutcome:
    trail, text = operation.trail, operation.text
    whole = whole_marks(trail, text)
    edited = [p for p in operation.pieces if p.present and not p.superseded and p.mark not in whole]
    lost = set(edited) - survivors(trail, text, edited)
    intact = [piece for piece in operation.pieces if piece.mark in whole]
    overwritten = {each for piece in lost for each in piece.hunks}
    act, own_doing = operation.act, False
    if act and act.done and operation.whole:
        if operation.kind is Kind.CREATE and operation.exists:
            own_doing = versions.leads(operation.session, act.text, operation.path, text)
            kept = own_doing or resembles(text, act.text)
        else:
            kept = operation.kind is Kind.DELETE or operation.exists or operation.deleted_by_agent
        if not kept:
            overwritten.add(operation.whole.id)
    fates: dict[Hunk, Fate] = {}
    for hunk in operation.hunks:
        if hunk.state == "accepted" and hunk.id not in overwritten:
            fates[hunk] = "applied"
        elif hunk.state == "accepted":
            fates[hunk] = "rejected" if hunk.verdict == "rejected" else "overwritten"
        elif hunk.verdict == "undone":
            fates[hunk] = "undone" if operation.exists or hunk is operation.whole else "overwritten"
        else:
            fates[hunk] = hunk.state
    applied = [hunk for hunk, fate in fates.items() if fate == "applied"]
    amended = operation.amended and (
        not operation.pieces or any(piece.amended and piece.present for piece in operation.pieces)
    )
    return FileOutcome(
        operation,
        fates,
        bool(applied) and (amended or len(lost) < len(edited)),
        _on_disk(operation, now, intact, lost),
        now,
        text if own_doing and not operation.amended else _believed(operation, applied),
    )


def _believed(operation: Operation, applied: list[Hunk]) -> Text:
    if operation.kind is Kind.CREATE:
        return Text.of(applied[0].proposed.data if applied else b"")
    superseded = [piece for piece in operation.pieces if piece.superseded]
    built_on = {each for piece in superseded for each in piece.hunks}
    own = {h.proposed for h in applied if h is not operation.whole and h.id not in built_on}
    own |= {mark.change for p in superseded for mark in operation.trail.near(p.start, p.end)}
    marks = [m for m in operation.trail.marks if m.by == operation.session or m[:3] in own]
    if len(marks) == len(operation.trail.marks) and own <= {mark[:3] for mark in marks}:
        return operation.text
    changes: list[Change] = sorted({*own, *(mark.change for mark in marks)})
    apart = changes[:1]
    for change in changes[1:]:
        if change.start >= apart[-1].end:
            apart.append(change)
    return Text.of(operation.base.lf()).replace(apart)


def _on_disk(
    operation: Operation, now: Snapshot | None, intact: list[Piece], lost: set[Piece]
) -> OnDisk:
    if now is None:
        return OnDisk.UNKNOWN
    if now.disk.data is None:
        return OnDisk.LACKS if operation.exists else OnDisk.HAS
    saved = now.disk.text
    if saved.reads_as(operation.text) or not operation.pieces:
        return OnDisk.HAS
    if any(first.new not in saved.lf() for first in intact[:1]):  # Much quicker than a diff.
        return OnDisk.LACKS
    copies = [replace(piece) for piece in operation.pieces]
    unsaved = differences(operation.text, saved)
    shift, trail = Shift(unsaved), operation.trail.followed(unsaved, GUESSED)
    trail = reconciled(trail, saved, copies)
    whole = whole_marks(trail, saved)
    edited = survivors(trail, saved, (c for c in copies if c.present and c.mark not in whole))
    on_disk, marks = OnDisk.HAS, {*operation.trail.marks, *whole}
    for piece, copy in zip(operation.pieces, copies, strict=True):
        there = copy.mark in whole or copy in edited
        if piece.superseded:
            place = operation.trail.before(piece.start), operation.trail.after(piece.end)
            if not there and shift.of(*place) is None:
                return OnDisk.LACKS
        elif piece.present and not there and piece not in lost:
            return OnDisk.LACKS
        elif there and (not piece.present or set(trail.near(piece.start, piece.end)) - marks):
            on_disk = OnDisk.KEEPS_UNDONE
    return on_disk
