"""Changes as values, and moving a range through them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Change(NamedTuple):
    """Puts `data` in place of `start:end`. A list of changes is sorted and does not overlap."""

    start: int
    end: int
    data: bytes

    @property
    def growth(self) -> int:
        return len(self.data) - (self.end - self.start)


class Shift:
    """Says where a range of the old text is once `changes` are made."""

    def __init__(self, changes: Sequence[Change]) -> None:
        self._starts = [change.start for change in changes]
        self._ends = [change.end for change in changes]
        self._growth = [0, *accumulate(change.growth for change in changes)]

    @property
    def growth(self) -> int:
        return self._growth[-1]

    def of(self, start: int, end: int) -> int | None:
        """How far the range moves, or None if a change touches it.

        Text inserted at either edge stays outside the range. An empty range has no inside to
        hold on to, so any change that reaches it touches it.
        """
        if start == end:
            before, end = bisect_left(self._ends, start), end + 1
        else:
            before = bisect_right(self._ends, start)
        if before < len(self._starts) and self._starts[before] < end:
            return None
        return self._growth[before]


def coalesce(changes: Iterable[Change]) -> list[Change]:
    """Joins changes that touch, since editors disagree on the order of those."""
    runs: list[list[Change]] = []
    for change in changes:
        if runs and runs[-1][-1].end == change.start:
            runs[-1].append(change)
        else:
            runs.append([change])
    return [
        run[0]
        if len(run) == 1
        else Change(run[0].start, run[-1].end, b"".join(change.data for change in run))
        for run in runs
    ]


def spliced(data: bytes, changes: Iterable[Change], base: int = 0) -> bytes:
    """`data`, which starts at the offset `base`, with the changes made."""
    parts: list[bytes] = []
    at = 0
    for start, end, new in changes:
        parts += data[at : start - base], new
        at = end - base
    return b"".join([*parts, data[at:]])


def clusters(spans: Iterable[tuple[int, int, T]]) -> list[tuple[int, int, list[T]]]:
    """Gathers items whose ranges overlap or touch, and gives each group's range."""
    found: list[tuple[int, int, list[T]]] = []
    for start, end, item in sorted(spans, key=lambda span: span[:2]):
        if found and start <= found[-1][1]:
            first, last, items = found[-1]
            items.append(item)
            found[-1] = first, max(last, end), items
        else:
            found.append((start, end, [item]))
    return found
