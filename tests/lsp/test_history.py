import contextlib
import json
import sqlite3
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import pytest

from redline.lsp import wire
from redline.workspace import history
from tests.harness.programs import REDLINE
from tests.harness.waiting import until

LINES = "".join(f"line {n}\n" for n in range(10))


def log(root, *words):
    return subprocess.run([REDLINE, "log", *words], cwd=root, capture_output=True, text=True).stdout


async def recorded(editor, proposal):
    async def listed():
        return [each for each in await editor.request(wire.HISTORY) if each["id"] == proposal]

    return (await until(listed))[0]


@pytest.fixture
async def accepted(editor, agent):
    await editor.open("f", LINES)
    proposal = await agent.propose_all(
        ("f", "line 2", "two"), ("f", "line 6\n", ""), description="Tidy"
    )
    await editor.accept(proposal, note="thanks")
    await recorded(editor, proposal)
    return proposal


async def test_a_decision_is_stored_privately_and_can_be_cleared(accepted, root, home):
    [entry] = map(json.loads, log(root, "--json").splitlines())
    assert (entry["agent"], entry["status"], entry["reason"]) == ("tester", "accepted", "thanks")
    assert "-line 2\n+two" in log(root, accepted)
    assert (home / "history.db").stat().st_mode & 0o077 == 0
    assert log(home) == "", "another project's log"
    log(root, "--clear")
    assert log(root) == ""
    assert not any(b"line 2" in file.read_bytes() for file in home.glob("history.db*"))


async def test_wait_gives_the_outcome_after_the_reviewer_is_gone(editor, agent, accepted):
    before = await agent.wait(accepted)
    editor.process.kill()
    await until(lambda: editor.client.stopped)
    assert await agent.wait(accepted) == before


@pytest.mark.parametrize("later", ["", "line 0", "line 3"])
async def test_revert_proposes_the_inverse_and_keeps_later_work(editor, accepted, later):
    await editor.configure(autoAccept=["**"])
    await editor.type("f", "!" * bool(later), after=later)
    inverse = await editor.command(wire.REVERT, accepted)
    assert "two" in editor.text("f"), "a revert always asks"
    await editor.accept(inverse["id"])
    assert editor.text("f") == LINES.replace(later, later + "!" * bool(later))


async def test_revert_refuses_to_erase_later_work(editor, accepted):
    await editor.type("f", " and more", after="two")
    assert await editor.command(wire.REVERT, accepted) is None
    assert "could erase later work" in editor.messages[-1]


async def test_reverting_a_creation_deletes_the_file(editor, agent, root):
    await editor.accept(proposal := (await agent.write("n", "a\n", wait_seconds=0)).id)
    await recorded(editor, proposal)
    await editor.accept((await editor.command(wire.REVERT, proposal))["id"])
    assert not (root / "n").exists()


def test_schema_1_opens_whole(home):
    with sqlite3.connect(home / "history.db") as database:
        database.executescript(Path(__file__).with_name("history-v1.sql").read_text())
    [record] = history.History().latest(["/project"])
    assert (record.agent, record.description, record.reason) == ("Codex", "Raise it", "fine")
    assert record.reply.render().startswith("accepted id=k3f9q2xa7m version=v2-")
    assert record.diff.endswith("-limit = 10\n+limit = 20")
    assert record.undo[0].spots == [(8, "limit = ", "2", "0\n", "1")]


async def test_old_and_surplus_records_go(accepted, monkeypatch):
    store = history.History()
    record = store.get(accepted)
    monkeypatch.setattr(history, "PRUNE_EVERY", 1)
    store.put(replace(record, id="old", time=time.time() - 31 * 86_400))
    assert store.get("old") is None
    monkeypatch.setattr(history, "MAX_RECORDS", 2)
    for name in "ab":
        store.put(replace(record, id=name, time=time.time()))
    assert [each.id for each in store.latest(None)] == ["b", "a"]


@pytest.mark.parametrize("damage", ["newer", "garbage"])
async def test_a_history_that_cannot_be_used_is_left_alone(editor, agent, home, damage):
    path = home / "history.db"
    if damage == "newer":
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.executescript("PRAGMA journal_mode = WAL; PRAGMA user_version = 99")
    else:
        path.write_text("not a database" * 99)
    before = path.read_bytes()
    await editor.open("f", "a\n")
    await editor.accept(proposal := await agent.propose("f", "a", "b"))
    assert ((await agent.wait(proposal)).status, path.read_bytes()) == ("accepted", before)


async def test_a_replace_all_is_reverted_after_the_text_has_moved(editor, agent):
    await editor.open("f", text := "head\n" + "same(old)\n" * 300)
    await editor.accept(proposal := await agent.propose("f", "old", "new", replace_all=True))
    await recorded(editor, proposal)
    await editor.type("f", "typed\n")
    await editor.accept((await editor.command(wire.REVERT, proposal))["id"])
    assert editor.text("f") == "typed\n" + text
