"""Tells the errors and warnings that an edit brought from the ones that were there."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple


class Problem(NamedTuple):
    severity: str
    message: str
    source: str
    line: int
    line_text: bytes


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
