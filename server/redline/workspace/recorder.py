"""Writes the history in the background, so that a locked or full one holds up no review."""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from redline.review.limits import MAX_PENDING
from redline.review.record import Record
from redline.review.reply import Refusal
from redline.workspace.history import History, is_damage
from redline.workspace.shelf import forget_closed

RETRY_SECONDS = 2.0
PACE_SECONDS = 0.05  # The records of a burst of edits share a transaction.
FLUSH_SECONDS = 1.0


class Recorder:
    def __init__(self, tell: Callable[[str], None]) -> None:
        self._history, self._tell = History(), tell
        self._unwritten: dict[str, tuple[Record, asyncio.Future[None]]] = {}
        self._writing: asyncio.Task[None] | None = None

    def put(self, record: Record) -> Awaitable[None]:
        written: asyncio.Future[None] = asyncio.Future()
        self._unwritten[record.id] = record, written
        if self._writing is None:
            self._writing = asyncio.create_task(self._write())
        return written

    async def get(self, proposal_id: str) -> Record | None:
        unwritten = [record for record, _ in self._unwritten.values()]
        record = next((each for each in unwritten if each.id == proposal_id), None)
        try:
            record = record or await asyncio.to_thread(
                self._history.get, proposal_id, to_revert=True
            )
        except (sqlite3.Error, OSError) as error:
            raise _unusable(error) from None
        for later in unwritten:
            if record and later.reverts == record.id:
                record = replace(record, reverted_by=later.id)
        return record

    async def latest(self, folders: Sequence[str], limit: int) -> list[Record]:
        await self.flush()
        try:
            return await asyncio.to_thread(self._history.latest, folders, limit)
        except (sqlite3.Error, OSError) as error:
            raise _unusable(error) from None

    async def clear(self) -> None:
        await self.flush()
        self._let_go(list(self._unwritten))
        try:
            await asyncio.to_thread(self._history.clear)
            await asyncio.to_thread(forget_closed)
        except (sqlite3.Error, OSError) as error:
            raise _unusable(error) from None

    async def flush(self) -> None:
        if unwritten := [written for _, written in self._unwritten.values()]:
            await asyncio.wait(unwritten, timeout=FLUSH_SECONDS)

    async def _write(self) -> None:
        failures = 0
        try:
            await asyncio.sleep(0.001)  # The reply goes out first.
            while batch := [record for record, _ in self._unwritten.values()]:
                try:
                    if aside := await asyncio.to_thread(self._put, batch):
                        self._tell(f"The history was damaged, and starts anew. It is in {aside}")
                except (sqlite3.Error, OSError) as error:
                    if (failures := failures + 1) == 2:  # A lock may pass.
                        self._tell(f"The history is not being written: {error}.")
                    self._let_go(list(self._unwritten)[:-MAX_PENDING])
                    await asyncio.sleep(RETRY_SECONDS)
                else:
                    self._let_go([record.id for record in batch])
                    await asyncio.sleep(PACE_SECONDS)
        finally:
            self._writing = None

    def _put(self, batch: list[Record]) -> str:
        """Returns where a damaged file went."""
        try:
            self._history.put(*batch)
        except sqlite3.Error as error:
            if not is_damage(error):
                raise
            aside = self._history.set_aside()
            self._history.put(*batch)
            return aside
        return ""

    def _let_go(self, ids: list[str]) -> None:
        for proposal_id in ids:
            if (entry := self._unwritten.pop(proposal_id, None)) and not entry[1].done():
                entry[1].set_result(None)


def _unusable(error: Exception) -> Refusal:
    return Refusal("no_editor", f"The history cannot be used: {error}. Try again later.")
