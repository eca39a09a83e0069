"""Tells the errors and warnings that an edit brought from the ones that were there."""

from collections import Counter
from collections.abc import Awaitable, Callable, Hashable
from itertools import pairwise
from typing import NamedTuple

from redline.text.text import Text


class Problem(NamedTuple):
    severity: str
    message: str
    source: str
    line: int
    line_text: bytes


class Findings(NamedTuple):
    ready: bool  # whether the checker answered
    problems: tuple[Problem, ...] = ()


class Reading(NamedTuple):
    """A checker's view of one text. It resolves to None if the checker was not ready."""

    text: Text
    problems: Awaitable[list[Problem] | None]


async def findings(readings: list[Reading]) -> Findings:
    """From readings before and after each accept, and a last one.

    What appeared while someone else changed the file, between two accepts, is not the agent's.
    """
    gaps = list(pairwise(readings))[1::2]
    pairs = [(readings[0], readings[-1]), *((a, b) for a, b in gaps if not a.text.reads_as(b.text))]
    found = []
    for first, second in pairs:
        before, after = await first.problems, await second.problems
        if before is None or after is None:
            return Findings(ready=False)
        found.append(introduced(before, after))
    others = [problem for each in found[1:] for problem in each]
    return Findings(True, tuple(introduced(others, found[0])))


def introduced(before: list[Problem], after: list[Problem]) -> list[Problem]:
    """Lines move, so an old problem is known by its line's text, or else by its words alone."""
    keys: list[Callable[[Problem], Hashable]] = [
        lambda problem: (problem.severity, problem.message, problem.source, problem.line_text),
        lambda problem: (problem.severity, problem.message, problem.source),
    ]
    for key in keys:
        before, after = _without(before, after, key), _without(after, before, key)
    return after


def _without(
    problems: list[Problem], others: list[Problem], key: Callable[[Problem], Hashable]
) -> list[Problem]:
    spare = Counter(map(key, others))
    left = []
    for problem in problems:
        spare[key(problem)] -= 1
        if spare[key(problem)] < 0:
            left.append(problem)
    return left
