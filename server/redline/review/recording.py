"""Makes the history's record of a proposal."""

import time

from redline.review.proposal import Proposal
from redline.review.record import Record
from redline.review.reply import Reply
from redline.review.undo import undo_of
from redline.text.unified import unified

MAX_DIFF_BYTES = 40_000


def record_of(proposal: Proposal, reply: Reply, *, final: bool) -> Record:
    notes = [*proposal.notes, *(hunk.note for hunk in proposal.hunks() if hunk.note)]
    return Record(
        proposal.id,
        time.time(),
        proposal.caller.agent,
        proposal.description,
        [file.path for file in proposal.files],
        reply,
        final,
        _diff(proposal) if final or proposal.has("accepted") else "",
        "\n".join(notes),
        tuple(
            undo_of(file.path, file.creates, step) for file in proposal.files for step in file.steps
        ),
    )


def _diff(proposal: Proposal) -> str:
    """What landed, then what did not."""
    said = []
    room = MAX_DIFF_BYTES // len(proposal.files)
    for file in proposal.files:
        parts = [("applied", step.before, step.changes) for step in file.steps]
        if left := [hunk.proposed for hunk in file.hunks if hunk.state != "accepted"]:
            parts.append(("not applied", file.base, left))
        for fate, text, changes in parts:
            diff = unified(text, changes, room // len(parts))
            said += [f"--- {file.path} ({fate})", diff.text, *([] if diff.complete else ["…"])]
    return "\n".join(said)
