"""The proposals that wait for a decision, kept in step with their files."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from redline.review.proposal import FileChange, Hunk, Proposal
from redline.text.change import Change, Shift
from redline.text.diff import differences, refined
from redline.text.text import Text


class Place(NamedTuple):
    proposal: Proposal
    file: FileChange
    hunk: Hunk


class Queue:
    def __init__(self) -> None:
        self.proposals: dict[str, Proposal] = {}
        self.trusted: set[str] = set()  # agents whose proposals are accepted without asking
        self.on_change: Callable[[], None] = lambda: None
        self.on_outcome: Callable[[Proposal], None] = lambda _: None
        self.on_stale: Callable[[Proposal], None] = lambda _: None
        self._by_path: dict[str, dict[Proposal, FileChange]] = {}

    def add(self, proposal: Proposal) -> None:
        self.proposals[proposal.id] = proposal
        for file in proposal.files:
            self._by_path.setdefault(file.path, {})[proposal] = file

    def remove(self, proposal: Proposal) -> None:
        del self.proposals[proposal.id]
        for file in proposal.files:
            del self._by_path[file.path][proposal]
            if not self._by_path[file.path]:
                del self._by_path[file.path]

    @property
    def paths(self) -> list[str]:
        return list(self._by_path)

    def shown(self) -> list[Proposal]:
        """The proposals that are the developer's to decide, oldest first."""
        return [each for each in self.proposals.values() if not (each.automatic or each.closing)]

    def places(self, path: str | None = None) -> Iterator[Place]:
        """Their pending hunks, in one file or in all."""
        for proposal in self.shown():
            for file in proposal.files:
                if path in (None, file.path):
                    yield from (Place(proposal, file, hunk) for hunk in file.having("pending"))

    def follow(
        self, path: str, text: Text, old: Text | None = None, changes: list[Change] | None = None
    ) -> None:
        """The file now reads `text`. `changes` lead there from `old`, where that is known."""
        shifts: dict[Text, Shift] = {}
        for proposal, file in self._by_path.get(path, {}).items():
            if file.text is text:
                continue
            if file.text not in shifts:
                shifts[file.text] = _shift(file.text, text, changes if file.text is old else None)
            if file.follow(text, shifts[file.text]):
                self.on_stale(proposal)


def _shift(old: Text, new: Text, changes: list[Change] | None) -> Shift:
    if changes is not None:
        shift = Shift(refined(old, changes))
        # The sizes disagree when a change joins a CR to an LF.
        if old.size + shift.growth == new.size:
            return shift
    return Shift(differences(old, new))
