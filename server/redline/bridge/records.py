"""What an agent's process can tell of a proposal by itself, when no reviewer answers for it."""

import contextlib
import os
from dataclasses import replace
from typing import TYPE_CHECKING

from redline.review.calls import Caller
from redline.review.reply import Refusal, Reply
from redline.workspace.locker import CANCELLED, folders_of
from redline.workspace.paths import holders

if TYPE_CHECKING:
    from redline.review.record import Record


def recorded(proposal_id: str, caller: Caller) -> "Record | None":
    """The history's record, if it is about the caller's project."""
    import sqlite3  # Most calls never need these.

    from redline.workspace.history import History

    try:
        record = History().get(proposal_id)
    except (sqlite3.Error, OSError) as error:
        if is_stored(proposal_id):
            return None
        raise Refusal(
            "no_editor",
            f"The history cannot be read ({error}), so it is not known what became of this. It "
            "may have landed. Read the files, or call wait again later.",
        ) from None
    return record if record and all(holders(p, caller.roots) for p in record.paths) else None


def recalled(record: "Record", *, unsaved: bool) -> Reply:
    """The reply as it was given then, with a word on what may no longer hold.

    `unsaved` says that an editor holds changes to its files, which the disk cannot tell.
    """
    from redline.workspace.disk import signature, status_of

    reply = record.reply
    lines = [reply.fields, *reply.files]
    if not (record.applied or any("version" in line for line in lines)):
        return reply
    with contextlib.suppress(Refusal):
        same = all(signature(status_of(path)) == then for path, then in record.signatures.items())
        saved = not unsaved and all(line.get("saved") != "no" for line in lines)
        if record.applied and record.signatures and same and saved:
            return reply
    for line in lines:
        if "saved" in line and record.signatures:
            line["saved"] = "unknown"
    note = (
        "All that is how it stood when it was decided. What the files hold now is not known; "
        "read them."
    )
    return replace(reply, body=f"{reply.body}\n{note}".lstrip())


def is_stored(proposal_id: str) -> bool:
    """Whether it waits on disk for a reviewer to take it up."""
    return bool(folders_of(proposal_id))


def mark_cancelled(proposal_id: str) -> None:
    for folder in folders_of(proposal_id):
        with contextlib.suppress(OSError):
            open(os.path.join(folder, CANCELLED), "w").close()
