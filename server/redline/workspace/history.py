"""Every decision, in a SQLite file that only its user can read."""

import json
import logging
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from redline.review.record import Record, Spot, Undo
from redline.review.reply import Reply
from redline.workspace.home import private_folder
from redline.workspace.paths import holders

RETENTION_DAYS = 30
MAX_RECORDS = 10_000
PRUNE_EVERY = 100

# Entry N takes the file from schema version N to N + 1. Released entries never change.
MIGRATIONS = (
    (
        """CREATE TABLE decisions (
            id TEXT PRIMARY KEY, time REAL NOT NULL, agent TEXT NOT NULL,
            description TEXT NOT NULL, paths TEXT NOT NULL, final INTEGER NOT NULL,
            applied INTEGER NOT NULL, reason TEXT NOT NULL, reply TEXT NOT NULL,
            diff TEXT NOT NULL, undo TEXT NOT NULL)""",
        "CREATE INDEX decisions_by_time ON decisions (time)",
    ),
)
logger = logging.getLogger(__name__)


class History:
    def __init__(self) -> None:
        self._puts = 0

    @cached_property
    def _database(self) -> sqlite3.Connection:
        path = os.path.join(private_folder(), "history.db")
        os.close(os.open(path, os.O_RDONLY | os.O_CREAT, 0o600))
        database = sqlite3.connect(path, timeout=2, isolation_level=None)
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = NORMAL")
        with database:
            database.execute("BEGIN IMMEDIATE")
            [version] = database.execute("PRAGMA user_version").fetchone()
            if version > len(MIGRATIONS):
                raise sqlite3.DatabaseError(f"{path} is from a newer Redline; upgrade this one")
            for number, statements in enumerate(MIGRATIONS[version:], version + 1):
                for statement in (*statements, f"PRAGMA user_version = {number}"):
                    database.execute(statement)
        return database

    def put(self, record: Record) -> None:
        """A history that cannot be written must not stop a review, so this only logs."""
        row = (
            record.id,
            record.time,
            _storable(record.agent),
            _storable(record.description),
            json.dumps(record.paths),
            record.final,
            bool(record.undo),
            _storable(record.reason),
            json.dumps(vars(record.reply)),
            _storable(record.diff),
            json.dumps(record.undo),
        )
        try:
            self._database.execute(f"REPLACE INTO decisions VALUES ({','.join('?' * 11)})", row)
            if self._puts % PRUNE_EVERY == 0:
                self._prune()
            self._puts += 1
        except (sqlite3.Error, OSError) as error:
            logger.warning("The history was not written: %s", error)

    def get(self, proposal_id: str) -> Record | None:
        query = "SELECT * FROM decisions WHERE id = ?"
        try:
            row = self._database.execute(query, (proposal_id,)).fetchone()
        except (sqlite3.Error, OSError) as error:
            logger.warning("The history was not read: %s", error)
            return None
        return _record(row) if row else None

    def latest(self, folders: Sequence[str] | None) -> Iterator[Record]:
        """Decisions about files in these folders, or in any, newest first."""
        query = "SELECT id, paths FROM decisions WHERE final OR applied ORDER BY time DESC"
        for proposal_id, paths in self._database.execute(query):
            wanted = folders is None or any(holders(path, folders) for path in json.loads(paths))
            if wanted and (record := self.get(proposal_id)):
                yield record

    def clear(self) -> None:
        """Leaves none of the text in the file or its log."""
        for statement in ("DELETE FROM decisions", "VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"):
            self._database.execute(statement)

    def _prune(self) -> None:
        self._database.execute(
            """DELETE FROM decisions WHERE time <= max(?, coalesce(
                (SELECT time FROM decisions ORDER BY time DESC LIMIT 1 OFFSET ?), 0))""",
            (time.time() - RETENTION_DAYS * 86_400, MAX_RECORDS),
        )


def _storable(string: str) -> str:
    """SQLite refuses half a surrogate pair."""
    return string.encode(errors="replace").decode()


def _record(row: Sequence[Any]) -> Record:
    proposal_id, when, agent, description, paths, final, _, reason, reply, diff, undo = row
    return Record(
        proposal_id,
        when,
        agent,
        description,
        json.loads(paths),
        Reply(**json.loads(reply)),
        bool(final),
        diff,
        reason,
        tuple(
            Undo(path, created, digest, [Spot(*spot) for spot in spots])
            for path, created, digest, spots in json.loads(undo)
        ),
    )
