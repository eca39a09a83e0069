"""What the history keeps of a proposal. These fields are a stored format."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from redline.review.reply import Reply


class Spot(NamedTuple):
    """At `offset`, between `left` and `right`, `new` took the place of `old`."""

    offset: int
    left: str
    new: str
    right: str
    old: str


class Undo(NamedTuple):
    """One step in the form that the history stores."""

    path: str
    created: bool
    digest: str  # of the text that the offsets are in
    spots: list[Spot]


@dataclass
class Record:
    id: str
    time: float
    agent: str
    description: str
    paths: list[str]
    reply: Reply
    final: bool = False  # else `reply` is what holds if the reviewer stops now
    diff: str = ""
    reason: str = ""
    undo: tuple[Undo, ...] = ()

    def summary(self) -> dict[str, object]:
        """What `redline log --json` and the editor's view show."""
        shown = "id", "time", "agent", "description", "paths", "reason", "diff"
        fate = {"status": self.reply.status, "revertible": bool(self.undo)}
        return {name: getattr(self, name) for name in shown} | fate


class Ledger(Protocol):
    def put(self, record: Record) -> None: ...

    def get(self, proposal_id: str) -> Record | None: ...
