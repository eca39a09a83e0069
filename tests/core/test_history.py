"""The stored history: its limits, and the faults that it must outlast."""

import asyncio
import contextlib
import errno
import os
import sqlite3
import subprocess
import time
from dataclasses import replace

import pytest

from redline.workspace import history, recorder, shelf
from redline.workspace.history import History
from tests.harness.programs import REDLINE
from tests.harness.waiting import until


def connect(home):
    return contextlib.closing(sqlite3.connect(home / "history.db", isolation_level=None))


async def recorded(proposal_id):
    return await until(lambda: History().get(proposal_id))


async def test_old_surplus_and_oversized_records_go_with_their_texts(agent, home, monkeypatch):
    monkeypatch.setattr(history, "PRUNE_EVERY", 1)
    record, store = await recorded((await agent.write("f", "a\n")).id), History()
    store.put(replace(record, id="old", time=time.time() - 31 * 86_400))
    assert store.get("old") is None
    monkeypatch.setattr(history, "MAX_RECORDS", 2)
    store.put(*(replace(record, id=name, time=time.time()) for name in "ab"))
    assert [each.id for each in store.latest(None, 9)] == ["b", "a"]
    with connect(home) as database:
        assert database.execute("SELECT count(*) FROM chunks").fetchone() == (0,)
    monkeypatch.setattr(history, "MAX_BYTES", 1)
    store.put(replace(record, id="c", time=time.time()))
    assert [each.id for each in store.latest(None, 9)] == ["c"]


async def test_an_edit_to_a_large_file_stores_only_the_part_that_changed(agent, file, home):
    file("".join(f"line {n} {os.urandom(20).hex()}\n" for n in range(20_000)))
    await recorded((await agent.edit("f", "line 5 ", "five ")).id)
    size = (home / "history.db").stat().st_size
    await recorded((await agent.edit("f", "line 19000 ", "last ")).id)
    assert (home / "history.db").stat().st_size < 1.1 * size


async def test_a_locked_history_holds_up_nothing_and_catches_up(agent, home, reviewer, monkeypatch):
    monkeypatch.setattr(recorder, "RETRY_SECONDS", 0.01)
    await recorded((await agent.write("first", "a\n")).id)
    with connect(home) as database:
        database.execute("BEGIN EXCLUSIVE")
        proposal = (await agent.write("f", "a\n")).id
        inverse = await reviewer.revert(proposal)
        assert (await agent.wait(inverse)).status == "accepted"
    await recorded(inverse)
    assert History().get(proposal).reverted_by == inverse


def run(*words):
    return subprocess.run([REDLINE, *words], capture_output=True, text=True)


async def test_a_damaged_history_is_reported_and_set_aside(agent, home, reviewer):
    (home / "history.db").write_text(garbage := "not a database" * 99)
    assert "FAIL  History" in await asyncio.to_thread(lambda: run("doctor").stdout)
    proposal = (await agent.write("f", "a\n")).id
    await until(lambda: reviewer.told)
    assert [copy.read_text() for copy in home.glob("recovery/*")] == [garbage]
    assert History().get(proposal)


def test_a_damaged_history_can_be_cleared(home):
    (home / "history.db").write_text("not a database" * 99)
    assert (run("log", "--clear").returncode, run("log").returncode) == (0, 0)


async def test_a_newer_history_is_left_alone(agent, home, reviewer, monkeypatch):
    monkeypatch.setattr(recorder, "RETRY_SECONDS", 0.01)
    with connect(home) as database:
        database.execute("PRAGMA user_version = 99")
    before = (home / "history.db").read_bytes()
    assert (await agent.write("f", "a\n")).status == "accepted"
    assert "newer Redline" in (await until(lambda: reviewer.told))[0]
    assert (home / "history.db").read_bytes() == before


@pytest.mark.parametrize("decision", ["accept", "reject"])
async def test_a_full_home_never_brings_a_decision_back_as_another(
    agent, file, manual, start, monkeypatch, decision
):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = file("a\nb\n")
    proposal = await agent.propose_all(("f", "a", "A"), ("f", "b", "B"))
    with monkeypatch.context() as patch:
        patch.setattr(shelf, "_replace", full)
        patch.setattr(History, "put", full)
        await (manual.accept(proposal, 1) if decision == "accept" else manual.reject(proposal))
        await manual.host.stop()
        assert "will not survive a reload" in manual.told[0]
        restarted = await start()
        if decision == "reject":
            assert not restarted.queue.proposals
        else:
            assert "already applied" in await agent.wait(proposal, 0)
            assert path.read_text() == "A\nb\n"


async def test_what_a_locked_history_missed_is_recorded_at_the_next_start(
    agent, file, home, reviewer, start
):
    heard = (await recorded((await agent.write("first", "a\n")).id)).id
    path = file("precious\n")
    with connect(home) as database:
        database.execute("BEGIN EXCLUSIVE")
        proposal = (await agent.change(("f", {"delete": True}))).id
        await reviewer.host.stop()
        assert "may have landed" in await agent.wait(heard)
    restarted = await start()
    await recorded(proposal)
    await restarted.revert(proposal)
    assert path.read_text() == "precious\n"
