"""Replays an editor's `contentChanges` on a `Text`.

pygls has a document of its own, but it breaks lines where LSP does not, misplaces some positions
and costs time in proportion to the file.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from redline.lsp.ranges import position_of
from redline.lsp.wire import Json
from redline.text.change import Change
from redline.text.positions import Position, to_offsets, to_positions
from redline.text.text import Text, to_bytes, to_lf


class Move(NamedTuple):
    """A buffer went from one text to the next, by `changes` if they are known."""

    before: Text | None
    after: Text
    changes: list[Change] | None


_Edit = tuple[Position, Position, bytes]


def replay(text: Text, content_changes: list[Json], units: str) -> Iterator[Move]:
    """Raises ValueError, TypeError, KeyError or AttributeError for changes that make no sense.

    Each change refers to the text that the one before it left. Editors send a batch from the
    bottom up, though, and such a run can be made in one pass.
    """
    run: list[_Edit] = []
    for change in content_changes:
        data, span = to_bytes(change["text"]), change.get("range")
        edit = span and (position_of(span["start"]), position_of(span["end"]), data)
        if run and not (edit and _well_before(text, edit[1], run[-1][0], units)):
            move = _move(text, run, units)
            yield move
            text, run = move.after, []
        if edit:
            run.append(edit)
        else:
            before, text = text, Text.of(data)
            yield Move(before, text, None)
    if run:
        yield _move(text, run, units)


def _well_before(text: Text, end: Position, start: Position, units: str) -> bool:
    """Whether `end` means the same with or without a change at `start`.

    A position past the end of its line, or of the text, would move as that grows.
    """
    if end >= start or start[0] > text.last_line:
        return False
    return end[0] < start[0] or end[1] < _width(text, end[0], units)


@lru_cache(maxsize=1)  # A run may hold thousands of changes to one long line.
def _width(text: Text, line: int, units: str) -> int:
    return to_positions(text, [text.line_end(line)], units)[0][1]


def _move(text: Text, run: list[_Edit], units: str) -> Move:
    run = run[::-1]
    if any(start > end or end[0] > text.last_line + 1 for start, end, _ in run):
        raise ValueError("the range is not in the document")
    edges = iter(to_offsets(text, [edge for start, end, _ in run for edge in (start, end)], units))
    edits = [Change(next(edges), next(edges), data) for _, _, data in run]
    return Move(text, text.replace(edits), [Change(a, b, to_lf(data)) for a, b, data in edits])
