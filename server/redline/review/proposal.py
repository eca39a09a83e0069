"""A proposal, its files and hunks, and how they follow the text while they wait."""

import asyncio
from collections.abc import Awaitable, Collection, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from redline.review.calls import Caller
from redline.review.problems import Problem
from redline.review.reply import Refusal, Reply
from redline.review.undo import Step
from redline.text.change import Change, Shift
from redline.text.text import Text

State = Literal["pending", "accepted", "rejected", "stale", "withdrawn"]


@dataclass(slots=True, eq=False)
class Match:
    """Where the text that an edit matched is now. Its hunks move and go stale with it."""

    start: int
    end: int
    hunks: list["Hunk"] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Hunk:
    """One place to decide on."""

    match: Match
    offset: int  # from the start of the match
    old: bytes
    proposed: Change  # in the text that the agent read
    id: int = 0
    state: State = "pending"
    note: str = ""

    @property
    def change(self) -> Change:
        start = self.match.start + self.offset
        return Change(start, start + len(self.old), self.proposed.data)


@dataclass(eq=False)
class FileChange:
    """The part of a proposal that is in one file."""

    path: str
    spelled: str  # the path as the agent gave it
    base: Text  # what the agent read
    matches: list[Match]
    creates: bool = False
    deletes: bool = False
    text: Text = field(init=False)  # what the matches' ranges refer to
    hunks: list[Hunk] = field(init=False)
    steps: list[Step] = field(default_factory=list)  # one for each accept
    amended: bool = False
    amending_from: dict[str, Text] = field(default_factory=dict)  # by digest
    written: bool = False  # the last accept went straight to the disk
    unsaved_because: str | None = None  # "" once saved; None until the last decision
    problems_before: Awaitable[list[Problem] | None] | None = None

    def __post_init__(self) -> None:
        self.text = self.base
        self.hunks = [hunk for match in self.matches for hunk in match.hunks]

    def having(self, state: State) -> list[Hunk]:
        return [hunk for hunk in self.hunks if hunk.state == state]

    def follow(self, text: Text, shift: Shift) -> bool:
        """Moves on to `text`. Says whether that made a hunk stale."""
        self.text = text
        went_stale = False
        for match in self.matches:
            distance = shift.of(match.start, match.end)
            if distance is None:
                went_stale |= mark(match.hunks, "stale")
            else:
                match.start += distance
                match.end += distance
        return went_stale

    def land(self, hunks: Collection[Hunk], text: Text) -> None:
        """Moves on to `text`, in which these hunks are applied. Their siblings stay pending."""
        self.text = text
        landed, growth = set(hunks), 0
        for match in self.matches:
            match.start += growth
            inner = 0
            for hunk in match.hunks:
                hunk.offset += inner
                if hunk in landed:
                    hunk.state = "accepted"
                    inner += hunk.proposed.growth
            growth += inner
            match.end += growth


def mark(hunks: Collection[Hunk], state: State) -> bool:
    """Gives the pending ones their final state. Says whether there were any."""
    pending = [hunk for hunk in hunks if hunk.state == "pending"]
    for hunk in pending:
        hunk.state = state
    return bool(pending)


@dataclass(eq=False)
class Proposal:
    id: str
    caller: Caller
    description: str
    files: list[FileChange]
    key: Hashable = None  # equal for identical calls
    rebased: bool = False
    numbered: bool = False  # the new text seems to carry read's line numbers
    automatic: bool = False  # being accepted without the developer, so not shown
    closing: bool = False  # decided, and its reply is being put together
    failure: Refusal | None = None
    notes: list[str] = field(default_factory=list)
    waiters: int = 0
    outcome: "asyncio.Future[Reply]" = field(default_factory=asyncio.Future)

    def __post_init__(self) -> None:
        for number, hunk in enumerate(self.hunks(), 1):
            hunk.id = number

    def hunks(self) -> Iterator[Hunk]:
        for file in self.files:
            yield from file.hunks

    def has(self, state: State) -> bool:
        return any(hunk.state == state for hunk in self.hunks())

    @property
    def size(self) -> int:
        return sum(len(file.hunks) for file in self.files)

    @property
    def warnings(self) -> list[str]:
        """What the developer should know before deciding."""
        said = {
            "the new text seems to contain line numbers": self.numbered,
            "rebased from an older version": self.rebased,
            "partly out of date": self.has("stale"),
        }
        return [warning for warning, applies in said.items() if applies]
