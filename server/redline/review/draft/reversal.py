"""Drafts the operation that takes another back: exactly, in the place it changed, or not at all."""

from collections.abc import Sequence

from redline.review.draft import matching
from redline.review.encoding import DiskFile
from redline.review.proposal import Hunk, Kind, Operation
from redline.review.reply import Refusal
from redline.review.snapshot import Snapshot
from redline.review.undo import Undo
from redline.text.change import Change, clusters
from redline.text.diff import differences
from redline.text.text import Text, to_lf
from redline.text.trail import GUESSED, REPORTED, Mark, Trail


def reversal(undos: Sequence[Undo], now: Snapshot, since: Trail | None) -> Operation:
    """`since` leads from the text that the operation left to `now`, if that was followed."""
    undo = undos[-1]
    if undo.kind is Kind.DELETE:
        if now.exists or undo.text is None:
            raise _moved_on(now.path)
        operation = matching.creation(now.path, now.path, undo.text.raw())
        operation.data, operation.mode = undo.data, undo.mode
        return operation
    text = now.require_file().text
    changes = _followed(undo, now, since) if undo.text else _unmoved(undos, now)
    if undos[0].kind is Kind.CREATE:
        if undo.text and not undo.text.reads_as(text):
            raise _moved_on(now.path)
        operation = matching.deletion(now.path, now.path, text)
    else:
        eol, hunks = text.eol, []
        for start, end, raw in changes:
            new = to_lf(raw)
            exact = None if raw == new.replace(b"\n", eol) else raw
            hunks.append(Hunk((start, end), text.slice(start, end), Change(start, end, new), exact))
        operation = matching.operation(now.path, now.path, text, hunks, undo.source, undo.source)
        operation.data = _respelled(undo, now, changes)
    operation.prune = undo.folders
    return operation


def _followed(undo: Undo, now: Snapshot, since: Trail | None) -> list[Change]:
    assert undo.text
    left = undo.text
    if left.reads_as(now.text):
        since = Trail(left)
    elif since is None:
        since = Trail(left).followed(differences(left, now.text), GUESSED)
    spans: list[tuple[int, int, Change | Mark]] = [(*since.reach(m), m) for m in since.marks]
    spans += [(*_lines(left, change), change) for change in undo.changes if spans]
    if undo.altered or any(
        _disturbs(mark, change, since, now.text)
        for _, _, items in clusters(spans)
        for mark in items
        if isinstance(mark, Mark)
        for change in items
        if isinstance(change, Change)
    ):
        raise _moved_on(now.path)
    moved = [Change(*since.span(start, end), data) for start, end, data in undo.changes]
    if left.endings == now.text.endings:
        return moved
    # The file has been given other line endings since, and that is later work too.
    return now.text.with_eol(Change(start, end, to_lf(data)) for start, end, data in moved)


def _lines(text: Text, change: Change) -> tuple[int, int]:
    """The lines that the change is in."""
    start, end, data = change
    first = text.line_start(text.line_at(start))
    whole = first == start and end == text.line_start(text.line_at(end))
    if whole and to_lf(data)[-1:] in (b"", b"\n"):
        return start, end
    return first, text.line_end(text.line_at(end))


def _disturbs(mark: Mark, change: Change, since: Trail, now: Text) -> bool:
    start, end = _lines(since.base, change)
    first, last = since.reach(mark)
    if start == end:
        return first <= start <= last
    if mark.start < end and start < mark.end:
        return True
    if (first, last) != mark[:2]:  # A diff cannot tell which of equal lines went, or is the copy.
        if mark.start < mark.end and first < end and start < last:
            return True
        if first <= start and end <= last:
            return True
    left, right = since.span(start, end)
    ends_line = since.base.slice(end - 1, end) == b"\n" or now.slice(right, right + 1) in b"\n"
    return not (ends_line and now.slice(max(0, left - 1), left) in b"\n")


def _unmoved(undos: Sequence[Undo], now: Snapshot) -> list[Change]:
    """A version 1 record has no text to follow from, so the text must be the one that it left."""
    text, trail = now.text, Trail(now.text)
    for undo in reversed(undos):
        if text.digest != undo.digest:
            raise _moved_on(now.path)
        text, trail = text.replace(undo.changes), trail.followed(undo.changes, REPORTED)
    if len(now.text.endings) != 1 and any(b"\n" in mark.data for mark in trail.marks):
        raise Refusal(
            "stale_version",
            f"The record of this edit does not say which line endings {now.path} had. Take it "
            "back by hand; redline log shows its diff.",
        ).about(now.path, "had line endings that the record of this edit does not give")
    return now.text.with_eol(trail.changes())


def _respelled(undo: Undo, now: Snapshot, changes: list[Change]) -> bytes | None:
    """The old file's own spelling of its characters can be restored only as a whole."""
    if undo.data is None or all(change.data.isascii() for change in changes):
        return None
    original = DiskFile(undo.data, now.disk.configured).text
    if original.raw_digest != now.text.replace(changes).raw_digest:
        raise _moved_on(now.path)
    return undo.data


def _moved_on(path: str) -> Refusal:
    return Refusal(
        "stale_version",
        f"{path} has changed where this edit was made, so reverting it could erase later work. "
        "Take it back by hand; redline log shows its diff.",
    ).about(path, "has changed where this edit was made, so reverting it could erase later work")
