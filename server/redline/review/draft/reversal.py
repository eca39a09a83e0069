"""Drafts the operation that takes another back: exactly, in the place it changed, or not at all."""

from collections.abc import Sequence

from redline.review.draft import matching
from redline.review.encoding import DiskFile
from redline.review.operation import Hunk, Kind, Operation
from redline.review.reply import Refusal
from redline.review.snapshot import Snapshot
from redline.review.timeline import guessed
from redline.review.undo import Undo
from redline.text.change import Change, clusters, spliced
from redline.text.diff import lines_of
from redline.text.text import Text, to_lf
from redline.text.trail import GUESSED, REPORTED, Mark, Trail


def reversal(undos: Sequence[Undo], now: Snapshot, since: Trail | None) -> Operation | None:
    """`since` leads from the text that the operation left to `now`, if that was followed.

    What has been undone already is left out. None means that all of it has.
    """
    undo = undos[-1]
    if undo.kind is Kind.DELETE:
        if now.exists and undo.text and undo.text.reads_as(now.text):
            return None
        if now.exists or undo.text is None:
            raise moved_on(now.path)
        operation = matching.creation(now.path, now.path, undo.text.raw())
        operation.data, operation.mode = undo.data, undo.mode
        return operation
    if undos[0].kind is Kind.CREATE and not now.exists:
        return None
    text = now.require_file().text
    changes = _followed(undo, now, since) if undo.text else _unmoved(undos, now)
    if undos[0].kind is Kind.CREATE:
        if undo.text and not undo.text.reads_as(text):
            raise moved_on(now.path)
        operation = matching.deletion(now.path, now.path, text)
    else:
        eol, hunks = text.eol, []
        for start, end, raw in changes:
            new = to_lf(raw)
            exact = None if raw == new.replace(b"\n", eol) else raw
            hunks.append(Hunk((start, end), text.slice(start, end), Change(start, end, new), exact))
        source = "" if undo.source == now.path else undo.source
        if not (hunks or source):
            return None
        operation = matching.operation(now.path, now.path, text, hunks, source, source)
        operation.data = _respelled(undo, now, changes)
    operation.prune = undo.folders
    return operation


def _followed(undo: Undo, now: Snapshot, since: Trail | None) -> list[Change]:
    assert undo.text
    left = undo.text
    if left.reads_as(now.text):
        since = Trail(left)
    elif since is None:
        since = Trail(left).followed(*guessed(left, now.text))
    changes = [change for change in undo.changes if not _is_undone(change, since)]
    spans: list[tuple[int, int, Change | Mark]] = [(*since.reach(m), m) for m in since.marks]
    spans += [
        (*_surroundings(left, *lines_of(left, change)), change) for change in changes if spans
    ]
    if undo.altered or any(
        _disturbs(mark, change, since, now.text)
        for _, _, items in clusters(spans)
        for mark in items
        if isinstance(mark, Mark)
        for change in items
        if isinstance(change, Change)
    ):
        raise moved_on(now.path)
    moved = [Change(*since.span(start, end), data) for start, end, data in changes]
    if left.endings == now.text.endings:
        return moved
    # The file has been given other line endings since, and that is later work too.
    return now.text.with_eol(Change(start, end, to_lf(data)) for start, end, data in moved)


def _is_undone(change: Change, since: Trail) -> bool:
    if not since.marks:
        return False
    start, end = lines_of(since.base, change)
    marks = since.near(start, end)
    if not marks or marks[0].start < start or end < marks[-1].end:
        return False
    before = spliced(
        since.base.slice(start, end), [change._replace(data=to_lf(change.data))], start
    )
    return since.content(start, end) == before


def _surroundings(text: Text, start: int, end: int) -> tuple[int, int]:
    """Out to the nearest line on each side that is not blank."""

    def is_blank(line: int) -> bool:
        return not text.slice(text.line_start(line), text.line_end(line)).strip()

    above, below = text.line_at(start) - 1, text.line_at(end)
    if text.line_start(below) < end:
        below += 1
    while above > 0 and is_blank(above):
        above -= 1
    while below < text.last_line and is_blank(below):
        below += 1
    return text.line_start(max(0, above)), text.line_start(below + 1)


def _disturbs(mark: Mark, change: Change, since: Trail, now: Text) -> bool:
    start, end = lines_of(since.base, change)
    first, last = since.reach(mark)
    if mark.by == GUESSED:  # A diff pairs any equal lines; only their neighbours tell them apart.
        above, below = _surroundings(since.base, start, end)
        if mark.start < below and above < mark.end:
            return True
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
            raise moved_on(now.path)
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
        raise moved_on(now.path)
    return undo.data


def moved_on(path: str) -> Refusal:
    return Refusal(
        "stale_version",
        f"{path} has changed where this edit was made, so reverting it could erase later work. "
        "Take it back by hand; redline log shows its diff.",
    ).about(path, "has changed where this edit was made, so reverting it could erase later work")
