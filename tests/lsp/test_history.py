import json
import subprocess

import pytest

from redline.lsp import wire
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


async def test_a_replace_all_is_reverted_after_the_text_has_moved(editor, agent):
    await editor.open("f", text := "head\n" + "same(old)\n" * 300)
    await editor.accept(proposal := await agent.propose("f", "old", "new", replace_all=True))
    await recorded(editor, proposal)
    await editor.type("f", "typed\n")
    await editor.accept((await editor.command(wire.REVERT, proposal))["id"])
    assert editor.text("f") == "typed\n" + text


async def test_a_reverted_row_says_so(editor, accepted, root):
    await editor.accept(inverse := (await editor.command(wire.REVERT, accepted))["id"])
    await recorded(editor, inverse)
    row = await recorded(editor, accepted)
    assert (row["reverted"], row["revertible"]) == (True, False)
    assert f"reverted by {inverse}" in log(root)
    await editor.command(wire.CLEAR_HISTORY)
    assert await editor.request(wire.HISTORY) == []


async def test_revert_takes_back_what_format_on_save_made_of_the_edit(editor, agent):
    def format_once(uri):
        editor.on_save = None
        editor.splice(
            uri, 0, len(editor.text(uri)), editor.text(uri).replace("(1,2)", "(\n  1, 2\n)")
        )

    await editor.open("f", LINES)
    editor.on_save = format_once
    await editor.accept(proposal := await agent.propose("f", "line 4", "call(1,2)"))
    assert "+  1, 2" in await agent.wait(proposal)
    await editor.type("f", "typed\n")
    await editor.accept((await editor.command(wire.REVERT, proposal))["id"])
    assert editor.text("f") == "typed\n" + LINES


async def test_revert_follows_keystrokes_where_a_diff_could_not_tell(editor, agent):
    await editor.open("f", "a\nold\nz\n")
    await editor.accept(proposal := await agent.propose("f", "old", "same"))
    await editor.type("f", "same\n", after="a\n")
    await editor.rename("f", "g")
    await editor.accept((await editor.command(wire.REVERT, proposal))["id"])
    assert editor.text("g") == "a\nsame\nold\nz\n"


async def test_revert_refuses_where_a_deleted_line_was_given_a_successor(editor, agent):
    await editor.open("f", LINES)
    proposal = await agent.propose_all(("f", "line 2\n", ""), ("f", "line 6", "six"))
    await editor.accept(proposal, hunks=[1])
    await editor.type("f", "line two\n", after="line 1\n")
    await editor.accept(proposal)
    assert await editor.command(wire.REVERT, proposal) is None
