"""What the review needs from an editor or a terminal."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from redline.review.calls import Caller
from redline.review.problems import Problem
from redline.review.queue import Queue
from redline.review.settings import Settings
from redline.review.snapshot import Snapshot
from redline.text.change import Change
from redline.text.text import Text


@dataclass(eq=False)
class Plan:
    """What one accept does to one file."""

    snapshot: Snapshot
    changes: list[Change]  # trimmed, with LF line breaks
    on_landed: Callable[["Plan"], None]
    deletes: bool = False

    @cached_property
    def edits(self) -> list[Change]:
        """The changes as they are inserted, with the file's line ending."""
        return self.snapshot.text.with_eol(self.changes)

    @cached_property
    def result(self) -> Text:
        return self.snapshot.text.replace(self.edits)


class Reviewer(Protocol):
    """Any method may raise a `Refusal`. Paths are those that `admit` returned."""

    queue: Queue
    settings: Settings

    def admit(self, spelled: str, caller: Caller) -> str:
        """The one name of the file at this path, if the caller may reach it."""

    def auto_accepts(self, spelled: str, path: str, agent: str) -> bool: ...

    def has_unsaved(self, path: str) -> bool: ...

    def number(self, path: str) -> int:
        """The editor's version of the document, or 0."""

    async def snapshot(self, path: str) -> Snapshot:
        """The current text, checked against the disk. The queue has followed it."""

    def check(self, snapshot: Snapshot, changes: list[Change], starts: list[int]) -> None:
        """Refuses changes that the file cannot take. Their matches begin at `starts`."""

    async def apply(self, plans: list[Plan], label: str) -> None:
        """Calls `on_landed` for each plan seen to land. If a text has moved on, none does."""

    async def save(self, path: str) -> str:
        """Saves as the settings allow. Returns why the file is not saved, or ""."""

    def problems(self, path: str, *, fresh: bool) -> Awaitable[list[Problem] | None] | None:
        """None if nothing checks the file. Resolves to None if the checker was not ready."""

    def tell(self, message: str) -> None:
        """Shows the developer a warning."""

    def poll(self) -> None:
        """Has the queue follow files that changed on disk."""
