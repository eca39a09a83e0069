"""Finds where two sequences differ, in time and memory that grow no faster than they do."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

# The largest table that an exact alignment may fill.
MAX_CELLS = 16_000_000


class Block(NamedTuple):
    """`old[old_start:old_end]` became `new[new_start:new_end]`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def shared_ends(old: Sequence[Hashable], new: Sequence[Hashable]) -> tuple[int, int]:
    """How many items the two have in common at the start, and then at the end."""
    from rapidfuzz.distance import Postfix, Prefix  # Slow to import, and not needed to start.

    head = Prefix.similarity(old, new)
    return head, min(Postfix.similarity(old, new), len(old) - head, len(new) - head)


def blocks(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Block]:
    # rapidfuzz compares items by hash. Numbering them makes that exact.
    numbers: dict[Hashable, int] = {}
    a = [numbers.setdefault(item, len(numbers)) for item in old]
    b = [numbers.setdefault(item, len(numbers)) for item in new]
    anchors = _anchors(a, b) if len(a) * len(b) > MAX_CELLS else []
    found: list[Block] = []
    i = j = 0
    for next_i, next_j in [*anchors, (len(a), len(b))]:
        if i < next_i or j < next_j:
            found += _between(a[i:next_i], b[j:next_j], i, j)
        i, j = next_i + 1, next_j + 1
    return found


def _between(a: list[int], b: list[int], a_base: int, b_base: int) -> Iterator[Block]:
    i = j = 0
    for next_i, next_j, size in [*_runs(a, b), (len(a), len(b), 0)]:
        if i < next_i or j < next_j:
            yield Block(a_base + i, a_base + next_i, b_base + j, b_base + next_j)
        i, j = next_i + size, next_j + size


def _runs(a: list[int], b: list[int]) -> list[tuple[int, int, int]]:
    """Equal runs: the best ones where that is affordable, else the obvious ones."""
    from rapidfuzz.distance import Indel

    head, tail = shared_ends(a, b)
    if (len(a) - head - tail) * (len(b) - head - tail) <= MAX_CELLS:
        return [(run.a, run.b, run.size) for run in Indel.editops(a, b).as_matching_blocks()]
    if len(a) == len(b):
        return [(i, i, 1) for i, item in enumerate(a) if item == b[i]]
    return [(0, 0, head), (len(a) - tail, len(b) - tail, tail)]


def _anchors(a: list[int], b: list[int]) -> list[tuple[int, int]]:
    """The longest chain of items that occur once on each side, in the same order."""
    in_a, in_b = Counter(a), Counter(b)
    place = {item: j for j, item in enumerate(b) if in_b[item] == 1 and in_a.get(item) == 1}
    pairs = [(i, place[item]) for i, item in enumerate(a) if item in place]
    ends: list[int] = []
    lengths = []
    for _, j in pairs:
        length = bisect_left(ends, j)
        ends[length : length + 1] = [j]
        lengths.append(length)
    chain, wanted = [], len(ends) - 1
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == wanted:
            chain.append(pair)
            wanted -= 1
    return chain[::-1]
