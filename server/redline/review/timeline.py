"""One file's latest changes, kept for as long as something may need to follow them."""

from collections import deque
from itertools import islice
from typing import NamedTuple

from redline.text.change import Change
from redline.text.diff import differences
from redline.text.text import Text
from redline.text.trail import GUESSED, REPORTED

MAX_STEPS = 2_000
MAX_STEP_BYTES = 2**16


class Step(NamedTuple):
    changes: list[Change]
    by: str


def guessed(old: Text, new: Text) -> Step:
    """One change within a line is as good as reported: it can have happened nowhere else."""
    changes = differences(old, new)
    plain = len(changes) == 1 and b"\n" not in changes[0].data + old.slice(*changes[0][:2])
    return Step(changes, REPORTED if plain else GUESSED)


class Timeline:
    def __init__(self, path: str, text: Text, exists: bool) -> None:
        self.path = path
        self.text = text
        self.exists = exists
        self.deleted_by = ""  # the session whose accepted proposal did it
        self.count = 0
        self._steps: deque[Step | None] = deque(maxlen=MAX_STEPS)

    def add(self, text: Text, step: Step | None) -> None:
        """With no step, whoever has to get past this change compares the texts."""
        if self._steps and (last := self._steps[-1]) and _size(last) > MAX_STEP_BYTES:
            self._steps[-1] = None
        self._steps.append(step)
        self.text = text
        self.count += 1

    def now(self) -> "Moment":
        return Moment(self, self.count, self.text)

    def since(self, moment: "Moment") -> list[Step]:
        """What leads from the text of that moment to the present one."""
        missed = self.count - moment.steps
        steps = list(islice(reversed(self._steps), missed)) if moment.timeline is self else [None]
        if None in steps or len(steps) < missed:
            return [guessed(moment.text, self.text)]
        return list(filter(None, reversed(steps)))


class Moment(NamedTuple):
    timeline: Timeline | None
    steps: int
    text: Text


def _size(step: Step) -> int:
    return sum([100 + len(change.data) for change in step.changes])
