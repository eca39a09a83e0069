"""Writes changes as a unified diff, stopping at a size limit."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from redline.text.change import Change
from redline.text.preview import changed_lines
from redline.text.text import Text, to_lf, to_str

# An unchanged stretch of a line that is longer than this loses its middle.
MAX_STRETCH = 400


class Diff(NamedTuple):
    text: str
    complete: bool


class _Run(NamedTuple):
    line: int
    removed: list[bytes]
    added: list[bytes]


def unified(text: Text, changes: Sequence[Change], limit: int, context: int = 2) -> Diff:
    """The diff from `text`, in about `limit` bytes at most."""
    if not changes:
        return Diff("", True)
    groups: list[list[_Run]] = []
    size = 0
    for run in _runs(text, changes, limit):
        last = groups[-1][-1] if groups else None
        if last and run.line - last.line - len(last.removed) <= 2 * context:
            groups[-1].append(run)
        else:
            groups.append([run])
        size += sum(map(len, run.removed + run.added)) + 40 * context + 1
        if size > 2 * limit:
            break
    lines: list[bytes] = []
    room = limit
    for line in _format(text, groups, context):
        room -= len(line) + 1
        if room < 0:
            break
        lines.append(line)
    return Diff(to_str(b"\n".join(lines)), room >= 0 and size <= 2 * limit)


def _runs(text: Text, changes: Sequence[Change], limit: int) -> Iterator[_Run]:
    """Changes on the same or neighbouring lines, together."""
    index = 0
    while index < len(changes):
        first = last = text.line_at(changes[index].start)
        at, size = text.line_start(first), 0
        old: list[bytes] = []
        new: list[bytes] = []
        while index < len(changes) and size <= 2 * limit:
            start, end, data = changes[index]
            if old and text.line_at(start) > last + 1:
                break
            kept = _stretch(text, at, start)
            old += kept, text.slice(start, end)
            new += kept, to_lf(data)
            size += len(kept) + end - start + len(data)
            at, last, index = end, text.line_at(end), index + 1
        kept = _stretch(text, at, text.line_end(last))
        head, removed, added = changed_lines(b"".join([*old, kept]), b"".join([*new, kept]))
        yield _Run(first + len(head), removed, added)


def _stretch(text: Text, start: int, end: int) -> bytes:
    """Unchanged text, of two lines at most."""
    if end - start <= MAX_STRETCH:
        return text.slice(start, end)
    line_end = text.line_end(text.line_at(start))
    if line_end < end:
        return _stretch(text, start, line_end) + b"\n" + _stretch(text, line_end + 1, end)
    head_end = text.character_start(start + MAX_STRETCH // 4)
    tail_start = text.character_start(end - MAX_STRETCH // 4)
    return text.slice(start, head_end) + "[…]".encode() + text.slice(tail_start, end)


def _format(text: Text, groups: list[list[_Run]], context: int) -> Iterator[bytes]:
    def unchanged(first: int, end: int) -> Iterator[bytes]:
        for line in range(first, end):
            yield b" " + _stretch(text, text.line_start(line), text.line_end(line))

    growth, total = 0, text.line_count
    for group in groups:
        line = first = max(0, group[0].line - context)
        end = group[-1].line + len(group[-1].removed)
        end = max(end, min(end + context, total))
        count, gained = end - first, sum(len(run.added) - len(run.removed) for run in group)
        yield b"@@ -%d,%d +%d,%d @@" % (first + 1, count, first + 1 + growth, count + gained)
        for run in group:
            yield from unchanged(line, run.line)
            yield from (b"-" + removed for removed in run.removed)
            yield from (b"+" + added for added in run.added)
            line = run.line + len(run.removed)
        yield from unchanged(line, end)
        growth += gained
