"""All the changes that a text has had since some earlier state, composed into one list.

Positions stay in the earlier text, the base. So what is pinned to the base needs no moving when
a change comes, and a change that is taken back leaves no trace.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from redline.text.change import Change, spliced
from redline.text.diff import reach, trimmed
from redline.text.text import Text

# Who made a mark. Any other string names an author.
REPORTED = "reported"  # an editor said just where
GUESSED = "guessed"  # found by comparing two texts, so it may belong beside an equal line
PINNED = "pinned"  # kept whole, and apart from its neighbours, until a change cuts into it


class Mark(NamedTuple):
    """`data` stands where the base has `start:end`."""

    start: int
    end: int
    data: bytes
    by: str

    @property
    def change(self) -> Change:
        return Change(self.start, self.end, self.data)


class Trail:
    """Immutable. Its marks are in order and do not overlap."""

    def __init__(self, base: Text, marks: Sequence[Mark] = ()) -> None:
        self.base = base
        self.marks = marks
        self._growth = [0, *accumulate([len(data) - end + start for start, end, data, _ in marks])]

    @property
    def size(self) -> int:
        return self.base.size + self._growth[-1]

    def followed(self, changes: Sequence[Change], by: str) -> "Trail":
        """The trail once `changes` are made to the text that this one leads to."""
        marks, growth = self.marks, self._growth
        merged: list[Mark] = []
        index = taken = 0
        while taken < len(changes):
            start, end, _ = changes[taken]
            first = index
            while index < len(marks):
                last = marks[index].end + growth[index + 1]
                if last > start or (last == start and marks[index].by != PINNED):
                    break
                index += 1
            merged += marks[first:index]
            first, begun = index, taken
            taken += 1
            while True:  # Gather the marks and changes that run into each other.
                if index < len(marks) and (
                    (at := marks[index].start + growth[index]) < end
                    or (at == end and marks[index].by != PINNED)
                ):
                    start, end = min(start, at), max(end, at + len(marks[index].data))
                    index += 1
                elif taken < len(changes) and changes[taken].start <= end:
                    end = max(end, changes[taken].end)
                    taken += 1
                else:
                    break
            span = start - growth[first], end - growth[index]
            merged += self._merged(span, marks[first:index], changes[begun:taken], start, by)
        return Trail(self.base, [*merged, *marks[index:]])

    def _merged(
        self,
        span: tuple[int, int],
        marks: Sequence[Mark],
        changes: Sequence[Change],
        at: int,
        by: str,
    ) -> Iterator[Mark]:
        start, end = span
        if not marks and len(changes) == 1:
            yield Mark(start, end, changes[0].data, by)
            return
        old = self.base.slice(start, end)
        new = spliced(spliced(old, [mark.change for mark in marks], start), changes, at)
        authors = {by, *(mark.by for mark in marks)}
        if len(authors) > 1:
            by = GUESSED if GUESSED in authors else REPORTED
        if old == new:
            return
        if new.startswith(old):
            yield Mark(end, end, new[len(old) :], by)
        elif new.endswith(old):
            yield Mark(start, start, new[: -len(old)], by)
        elif parts := any(change.data for change in changes) and _mostly_restored(old, new, start):
            yield from (Mark(*part, GUESSED if b"\n" in old else by) for part in parts)
        else:
            yield Mark(start, end, new, by)

    def changes(self) -> list[Change]:
        return [mark.change for mark in self.marks]

    def placed(self) -> Iterator[tuple[int, Mark]]:
        """Each mark, with where its data starts now."""
        return (
            (mark.start + grown, mark)
            for mark, grown in zip(self.marks, self._growth, strict=False)
        )

    def before(self, offset: int) -> int:
        """Where an offset of the base is now. It stays before text inserted there."""
        return self._moved(offset, bisect_left(self.marks, (offset, offset)))

    def after(self, offset: int) -> int:
        """Where an offset of the base is now. It goes after text inserted there."""
        return self._moved(offset, bisect_left(self.marks, (offset, offset + 1)))

    def _moved(self, offset: int, passed: int) -> int:
        """An offset inside a mark goes to the mark's end."""
        if passed and self.marks[passed - 1].end > offset:
            offset = self.marks[passed - 1].end
        return offset + self._growth[passed]

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where a range of the base is now. Text inserted at its edges stays outside."""
        moved = self.after(start)
        return moved, max(moved, self.before(end))

    def origin(self, start: int, end: int) -> tuple[int, int]:
        """The range of the base that covers a present range, and all of each mark it cuts."""

        def back(offset: int, side: int) -> int:
            ends = range(len(self.marks))
            index = bisect_left(ends, offset, key=lambda i: self.marks[i].end + self._growth[i + 1])
            moved = offset - self._growth[index]
            if index < len(self.marks) and self.marks[index].start <= moved:
                return self.marks[index].end if side else self.marks[index].start
            return moved

        return back(start, 0), back(end, 1)

    def near(self, start: int, end: int) -> Sequence[Mark]:
        """The marks that overlap or touch a range of the base."""
        first = bisect_left(self.marks, start, key=lambda mark: mark.end)
        return self.marks[first : bisect_left(self.marks, (end + 1,))]

    def content(self, start: int, end: int) -> bytes:
        """What stands now for a range of the base that no mark reaches out of."""
        changes = [mark.change for mark in self.near(start, end)]
        return spliced(self.base.slice(start, end), changes, start)

    def replaced(self, spans: Iterable[tuple[int, int, Sequence[Mark]]]) -> "Trail":
        """With other marks in place of those near each range. The ranges are in order."""
        marks: list[Mark] = []
        kept = 0
        for start, end, others in spans:
            first = bisect_left(self.marks, start, key=lambda mark: mark.end)
            marks += *self.marks[kept:first], *others
            kept = bisect_left(self.marks, (end + 1,))
        return Trail(self.base, [*marks, *self.marks[kept:]])

    def reach(self, mark: Mark) -> tuple[int, int]:
        """The range of the base in which the mark's change really happened."""
        return reach(self.base, mark.change) if mark.by == GUESSED else (mark.start, mark.end)


def _mostly_restored(old: bytes, new: bytes, at: int) -> list[Change]:
    """What still differs, if most of `old` is back.

    Otherwise the two agree only by chance, and a mark cut up there could not be taken back.
    """
    parts = list(trimmed(old, new, at)) if 2 * len(new) > len(old) else []
    return parts if 2 * sum(end - start for start, end, _ in parts) < len(old) else []
