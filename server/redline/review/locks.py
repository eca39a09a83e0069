"""Gives one task at a time the use of a file, so that no call sees an edit half applied."""

import asyncio
from collections.abc import Iterable


class Hold:
    def __init__(self, locks: "Locks", paths: Iterable[str]) -> None:
        self._locks = locks
        self.paths = frozenset(paths)

    def __enter__(self) -> "Hold":
        return self

    def __exit__(self, *_: object) -> None:
        self._locks.release(self)

    def handed_on(self) -> "Hold":
        """Another task is to let go of the files."""
        paths, self.paths = self.paths, frozenset()
        return Hold(self._locks, paths)


class Locks:
    def __init__(self) -> None:
        self.held: set[str] = set()
        self._freed = asyncio.Event()

    async def acquire(self, paths: Iterable[str]) -> Hold:
        """Takes all at once. So waiting for a slow file holds up nobody who wants the others."""
        hold = Hold(self, paths)
        while not self.held.isdisjoint(hold.paths):
            await self._freed.wait()
        self.held |= hold.paths
        return hold

    def release(self, hold: Hold) -> None:
        self.held -= hold.paths
        self._freed.set()
        self._freed.clear()
