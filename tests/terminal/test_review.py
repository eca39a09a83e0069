"""`redline review`, as a process."""

import resource
import signal
import subprocess
import sys

import pytest

from tests.harness import edit_cases
from tests.harness.programs import REDLINE
from tests.harness.terminal import auto_accepting, on_a_terminal
from tests.harness.trees import progress_files, tree
from tests.harness.waiting import until

LINES = "".join(f"line {n}\n" for n in range(10))


@pytest.fixture
def screen(root):
    (root / "f").write_text(LINES)
    editor = f"{sys.executable} {root / 'amend.py'}"
    with on_a_terminal(root, VISUAL=editor) as child:
        yield child


def press(screen, keys, seeing="[?] more"):
    screen.expect_exact(seeing)
    screen.send(keys)


async def test_files_as_people_have_them(root, agent, subtests):
    async with auto_accepting(root):
        for case in edit_cases.CASES:
            with subtests.test(case["name"]):
                await edit_cases.check(case, agent)


async def test_gbk_with_the_encoding_option(root, agent):
    (root / "f").write_bytes("# 你好\n".encode("gbk"))
    async with auto_accepting(root, "--encoding", "gbk"):
        assert "你好" in await agent.read("f")
        await agent.edit("f", "你好", "再见")
    assert (root / "f").read_bytes() == "# 再见\n".encode("gbk")


async def test_one_key_accepts_a_diff_with_its_words_stressed(screen, agent, root):
    proposal = await agent.propose("f", "line 3", "line three", description="[bold]Spell[/]")
    screen.expect_exact("[bold]Spell[/]")
    screen.expect_exact("\x1b[7;32mthree")
    press(screen, "y")
    assert (await agent.wait(proposal)).saved == "yes"
    assert (root / "f").read_text() == LINES.replace("3", "three")


async def test_hunks_are_decided_in_turn_with_a_reason(screen, agent, root):
    proposal = await agent.propose_all(*(("f", f"line {n}", f"new {n}") for n in (1, 4, 8)))
    press(screen, "j")
    press(screen, "r")
    press(screen, "too early\r", seeing="Reason:")
    press(screen, "y")
    press(screen, "n")
    answer = await agent.wait(proposal)
    assert (answer.status, (root / "f").read_text()) == (
        "partial",
        LINES.replace("line 8", "new 8"),
    )
    assert "says: too early" in answer


@pytest.mark.parametrize(
    ("key", "status"), [("a", "accepted"), ("d", "rejected"), ("f", "accepted")]
)
async def test_one_key_decides_a_file_or_a_proposal(screen, agent, key, status):
    proposal = await agent.propose("f", "line", "row", replace_all=True)
    press(screen, key)
    assert (await agent.wait(proposal)).status == status


async def test_amending_in_the_developers_editor_which_gets_every_key(screen, agent, root):
    (root / "amend.py").write_text(
        "import sys, pathlib; path = pathlib.Path(sys.argv[1])\n"
        "path.write_text(path.read_text().replace('three', input('Editing')))"
    )
    proposal = await agent.propose("f", "line 3", "three")
    press(screen, "e")
    press(screen, "quite nasty\r", seeing="Editing")
    assert "-three\n+quite nasty" in await agent.wait(proposal)
    assert (root / "f").read_text() == LINES.replace("line 3", "quite nasty")


async def test_a_reason_typed_ahead_of_its_prompt_is_kept(screen, agent):
    proposal = await agent.propose("f", "line 3", "three")
    press(screen, "rquite")
    press(screen, " wrong\r", seeing="Reason:")
    assert (await agent.wait(proposal)).endswith("says: quite wrong")


async def test_trusting_an_agent_until_stopped(screen, agent):
    await agent.propose("f", "line 1", "one")
    press(screen, "t")
    screen.expect("Press s to stop")
    assert (await agent.edit("f", "line 2", "two")).status == "accepted"
    screen.send("s")
    screen.expect("reviewed again")
    assert (await agent.edit("f", "line 3", "three", wait_seconds=0.1)).status == "pending"


async def test_escape_sequences_are_shown_not_run(screen, agent):
    evil = "\x1b]0;owned\x07\x9b2J"
    await agent.write(f"n{evil}", evil, description=evil, wait_seconds=0)
    screen.expect_exact("[?] more")
    assert screen.before.count("<U+001B>]0;owned<U+0007><U+009B>2J") == 3
    assert "\x1b]" not in screen.before


async def test_keys_typed_ahead_decide_nothing_unseen(screen, agent, root):
    first = await agent.propose("f", "line 1", "one")
    second = await agent.propose("f", "line 2", "two")
    press(screen, "yy")
    assert (await agent.wait(first)).status == "accepted"
    press(screen, "q")
    assert (await agent.wait(second, 0)).status == "pending"


async def test_without_a_terminal_other_files_stay_pending(root, agent):
    async with auto_accepting(root, glob="docs/**"):
        assert (await agent.write("f", "x", wait_seconds=0.1)).status == "pending"
    refused = subprocess.run([REDLINE, "review", root], capture_output=True, text=True)
    assert (refused.returncode, "needs a terminal" in refused.stderr) == (2, True)


@pytest.mark.parametrize("links", [1, 2])
async def test_a_real_lack_of_space_leaves_the_file_whole(root, agent, links):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    (root / "f").write_text(LINES)
    if links == 2:
        (root / "twin").hardlink_to(root / "f")
    async with auto_accepting(root, preexec_fn=limit):
        assert (await agent.edit("f", "line 0", "x" * 600_000)).outcome == "write_failed"
    assert (root / "f").read_text() == LINES


async def test_each_kind_of_operation_is_shown_and_decided(screen, agent, root):
    (root / "old").write_text("going\n")
    entries = ("new", {"content": "fresh\n"}), ("f", {"move_to": "d/g"}), ("old", {"delete": True})
    proposal = (await agent.change(*entries, wait_seconds=0)).id
    for seen, key in ("(new file)", "y"), ("(move to d/g)", "y"), ("(to be deleted)", "n"):
        screen.expect_exact(seen)
        press(screen, key)
    assert "Rejected (1 hunk):\n  delete old" in await agent.wait(proposal)
    assert tree(root) == {"new": b"fresh\n", "d/g": LINES.encode(), "old": b"going\n"}


async def test_an_amendment_in_progress_comes_back_after_a_crash(agent, root):
    (root / "f").write_text(LINES)
    script, editor = root / "amend.py", f"{sys.executable} {root / 'amend.py'}"
    change = (
        "import sys, pathlib; p = pathlib.Path(sys.argv[1]); p.write_text(p.read_text().replace"
    )
    script.write_text(f"{change}('three', 'mine')); input('Saved')")
    with on_a_terminal(root, VISUAL=editor) as screen:
        proposal = await agent.propose("f", "line 3", "three")
        press(screen, "e")
        screen.expect("Saved")
        await until(lambda: any('"draft": [' in p.read_text() for p in progress_files()))
        screen.kill(signal.SIGKILL)
    script.write_text(f"{change}('mine', 'mine again'))")
    with on_a_terminal(root, VISUAL=editor) as screen:
        press(screen, "e")
        assert (await agent.wait(proposal)).amended == "yes"
    assert (root / "f").read_text() == LINES.replace("line 3", "mine again")


def test_a_home_that_cannot_be_used_is_named(root, monkeypatch):
    (root / "file").touch()
    monkeypatch.setenv("REDLINE_HOME", str(root / "file" / "home"))
    for words in ["review", "--auto-accept", "f"], ["log"], ["doctor"]:
        done = subprocess.run([REDLINE, *words], cwd=root, capture_output=True, text=True)
        assert done.returncode == 1
        assert "Not a directory" in done.stdout + done.stderr
        assert "Traceback" not in done.stderr
