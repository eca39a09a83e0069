"""Turns two texts into the changes between them."""

import re
from collections.abc import Iterator
from itertools import accumulate

from redline.text.align import blocks, shared_ends
from redline.text.change import Change
from redline.text.text import Text, inside_character, to_lf

_PUNCTUATION_ONLY = re.compile(rb"[\s(){}\[\],;]*")


def line_changes(old: bytes, new: bytes) -> list[Change]:
    """One change for each run of lines that differs."""
    if b"\n" not in old and b"\n" not in new:
        return [Change(0, len(old), new)] if old != new else []
    old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    starts = [0, *accumulate(map(len, old_lines))]
    return [
        Change(starts[old_start], starts[old_end], b"".join(new_lines[new_start:new_end]))
        for old_start, old_end, new_start, new_end in blocks(old_lines, new_lines)
    ]


def places(old: bytes, new: bytes) -> list[Change]:
    """The changes that a person would decide on one by one.

    A rewritten passage shares blank lines and brackets with the old one by chance, so those
    alone do not split it.
    """
    groups: list[list[Change]] = []
    for change in line_changes(old, new):
        last = groups[-1][-1] if groups else None
        if (
            last
            and _PUNCTUATION_ONLY.fullmatch(old, last.end, change.start)
            and not (_line_for_line(old, last) and _line_for_line(old, change))
        ):
            groups[-1] += Change(last.end, change.start, old[last.end : change.start]), change
        else:
            groups.append([change])
    return [
        Change(group[0].start, group[-1].end, b"".join(change.data for change in group))
        for group in groups
    ]


def _line_for_line(old: bytes, change: Change) -> bool:
    return old.count(b"\n", change.start, change.end) == change.data.count(b"\n") <= 1


def trimmed(old: bytes, new: bytes, base: int = 0) -> Iterator[Change]:
    """Changes that leave alone what the two have in common, line breaks included."""
    for start, end, data in line_changes(old, new):
        shared_breaks = min(old.count(b"\n", start, end), data.count(b"\n"))
        at = base + start
        for before, after in zip(
            old[start:end].split(b"\n", shared_breaks),
            data.split(b"\n", shared_breaks),
            strict=True,
        ):
            if before != after:
                yield _middle(before, after, at)
            at += len(before) + 1


def _middle(old: bytes, new: bytes, base: int) -> Change:
    head, tail = shared_ends(old, new)
    while inside_character(old, head):
        head -= 1
    while inside_character(old, len(old) - tail):
        tail -= 1
    return Change(base + head, base + len(old) - tail, new[head : len(new) - tail])


def differences(old: Text, new: Text) -> list[Change]:
    """The trimmed changes from `old` to `new`. Chunks that they share are not looked into."""
    if old.reads_as(new):
        return []
    changes: list[Change] = []
    for block in blocks([chunk.lf for chunk in old.chunks], [chunk.lf for chunk in new.chunks]):
        start = old.offsets[block.old_start]
        before = old.slice(start, old.offsets[block.old_end])
        after = new.slice(new.offsets[block.new_start], new.offsets[block.new_end])
        changes += trimmed(before, after, start)
    return changes


def refined(old: Text, changes: list[Change]) -> list[Change]:
    """What really changed. Editors report a reload or a formatting as one wide replacement."""
    fine: list[Change] = []
    for change in changes:
        if change.data and change.start < change.end:
            fine += trimmed(old.slice(change.start, change.end), change.data, change.start)
        elif change.growth:
            fine.append(change)
    return fine


def reach(text: Text, change: Change) -> tuple[int, int]:
    """Where else a diff could have put the change: lines added or removed slide over equal ones."""
    start, end, data = change
    lines = data or text.slice(start, end)
    if (data and start < end) or b"\n" not in lines:
        return start, end
    size = 256
    while True:
        above = text.slice(max(0, start - size), start)
        below = text.slice(end, min(text.size, end + size))
        up = shared_ends(above[::-1], (above + lines)[::-1])[0]
        down = shared_ends(below, lines + below)[0]
        if max(up, down) < size:
            break
        size *= 16
    top = text.line_at(start - up)
    if text.line_start(top) < start - up:
        top += 1
    return min(start, text.line_start(top)), max(end, text.line_start(text.line_at(end + down)))


def lines_of(text: Text, change: Change) -> tuple[int, int]:
    """The lines that the change is in, or just its place if it swaps whole lines."""
    start, end, data = change
    first = text.line_start(text.line_at(start))
    whole = first == start and end == text.line_start(text.line_at(end))
    if whole and to_lf(data)[-1:] in (b"", b"\n"):
        return start, end
    return first, text.line_end(text.line_at(end))
