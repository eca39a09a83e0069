"""Each fault ends with the right text and a truthful reply."""

import asyncio
import subprocess

import pytest
from lsprotocol import types

from tests.harness.editor import RICH, running_editor
from tests.harness.programs import REDLINE
from tests.harness.waiting import until

TEXT = "top\nlimit = 10\n"


@pytest.fixture
async def proposal(editor, agent):
    await editor.open("f", TEXT)
    return await agent.propose("f", "limit = 10", "limit = 20")


async def test_a_shell_write_just_before_a_read_is_read(editor, agent):
    await editor.open("f", TEXT)
    editor.path("f").write_text("written\n")
    assert (await agent.read("f")).endswith("unsaved=no\n1\twritten")


async def test_a_git_checkout_just_before_the_accept_is_kept(editor, agent, root):
    def git(*words):
        subprocess.run(["git", *words], cwd=root, check=True, capture_output=True)

    (root / "f").write_text("old\nlimit = 10\n")
    git("init"), git("add", "f")
    await editor.open("f")
    await editor.type("f", "top", over="old")
    editor.save("f")
    proposal = await agent.propose("f", "10", "20")
    git("checkout", "f")
    await editor.accept(proposal)
    assert "-top\n+old" in await agent.wait(proposal)
    assert (root / "f").read_text() == editor.text("f") == "old\nlimit = 20\n"


async def test_a_shell_write_during_review_makes_a_closed_file_stale(editor, agent, proposal):
    await editor.close("f")
    editor.path("f").write_text("top\nlimit = 77\n")
    assert (await agent.wait(proposal)).outcome == "stale_version"


async def test_a_shell_write_under_unsaved_typing_is_a_conflict(editor, agent, proposal):
    await editor.type("f", "typed ")
    editor.path("f").write_text("shell\n" + TEXT)
    assert (await agent.read("f")).outcome == "disk_conflict"
    assert not await editor.accept(proposal)
    assert "failed with disk_conflict" in await agent.wait(proposal, 0)
    assert (editor.text("f"), editor.conflicts) == ("typed " + TEXT, [{"uri": editor.uri("f")}])
    editor.revert("f")
    assert await editor.accept(proposal)
    assert editor.path("f").read_text() == "shell\ntop\nlimit = 20\n"


async def test_a_clean_buffer_that_never_reloads_is_a_conflict(plain, agent):
    await plain.open("f", TEXT)
    plain.path("f").write_text("shell\n")
    assert (await agent.read("f")).outcome == "disk_conflict"


@pytest.mark.parametrize("how", ["reload", "save"])
async def test_typing_long_after_a_reload_or_a_save_is_no_conflict(plain, agent, how):
    await plain.open("f", TEXT)
    await plain.type("f", "saved " * (how == "save"))
    plain.path("f").write_text("saved " + TEXT)
    if how == "reload":
        plain.revert("f")
    for _ in range(200):
        await plain.type("f", "k")
    assert (await agent.read("f")).unsaved == "yes"


async def test_a_shell_write_between_apply_and_save_is_not_overwritten(editor, agent, proposal):
    editor.before_apply = [lambda: editor.path("f").write_text("shell\n") and None]
    await editor.accept(proposal)
    assert ((await agent.wait(proposal)).saved, editor.path("f").read_text()) == ("no", "shell\n")


@pytest.mark.parametrize("fate", ["unlink", "rename"])
async def test_a_file_that_is_gone_is_not_brought_back(editor, agent, proposal, root, fate):
    (root / "f").unlink() if fate == "unlink" else (root / "f").rename(root / "g")
    await editor.accept(proposal)
    assert (await agent.wait(proposal)).outcome == "file_not_found"
    assert (editor.applied, (root / "f").exists()) == ([], False)


async def test_closing_a_file_decides_nothing(editor, agent, proposal):
    await editor.type("f", "discarded\n")
    await editor.close("f")
    assert (await agent.wait(proposal, 0)).status == "pending"
    await editor.accept(proposal)
    assert editor.path("f").read_text() == "top\nlimit = 20\n"


async def test_format_on_save_reaches_the_agent(editor, agent, proposal):
    editor.on_save = lambda uri: editor.splice(uri, 0, 3, "TOP")
    await editor.accept(proposal)
    answer = await agent.wait(proposal)
    assert "-top\n+TOP" in answer
    assert (answer.saved, answer.version) == ("yes", await agent.version("f"))


async def test_a_failed_save_is_reported_and_the_next_one_is_tried(editor, agent, proposal):
    editor.on_save = lambda _: False
    await editor.accept(proposal)
    answer = await agent.wait(proposal)
    assert (answer.status, answer.saved, editor.path("f").read_text()) == ("accepted", "no", TEXT)
    editor.on_save = None
    await editor.accept(await agent.propose("f", "top", "up"))
    assert editor.path("f").read_text() == "up\nlimit = 20\n"


async def test_a_file_that_cannot_be_applied_blocks_only_itself_until_it_can(editor, agent):
    await editor.open("f", TEXT)
    await editor.open("g", TEXT)
    proposal = await agent.propose_all(("f", "10", "20"), ("g", "10", "20"))
    editor.path("g").chmod(0o444)
    assert not await editor.accept(proposal)
    assert (editor.text("f"), editor.text("g")) == (TEXT, TEXT)
    assert "g is read-only, so nothing was applied" in editor.messages[-1]
    await editor.settle()
    assert [f["blocked"] for f in editor.queue["proposals"][0]["files"]] == ["", "g is read-only"]
    assert await editor.accept(proposal, uri=editor.uri("f"))
    editor.path("g").chmod(0o644)
    assert await editor.accept(proposal)
    assert (await agent.wait(proposal)).status == "accepted"


@pytest.mark.parametrize("claims", [True, False])
async def test_an_edit_that_the_editor_skipped_is_no_success(editor, agent, proposal, claims):
    editor.before_apply = [lambda: claims]
    assert not await editor.accept(proposal)
    assert ((await agent.wait(proposal, 0)).status, editor.text("f")) == ("pending", TEXT)
    assert await editor.accept(proposal)


async def test_a_double_accept_applies_once(editor, agent):
    await editor.open("f", "a\n")
    proposal = await agent.propose("f", "a", "aa")
    assert sorted(await asyncio.gather(*map(editor.accept, [proposal] * 2))) == [False, True]
    assert editor.text("f") == "aa\n"


@pytest.mark.parametrize("changes", [None, [{"text": 5}], [{"range": {"start": {}}, "text": ""}]])
async def test_a_mirror_that_may_have_drifted_is_not_used(plain, agent, changes):
    await plain.open("f", TEXT)
    plain.changed("f", changes)
    await plain.type("f", "x")
    assert (await agent.read("f")).outcome == "disk_conflict"
    plain.changed("f", [{"text": plain.text("f")}])
    await plain.settle()
    assert "1\txtop" in await agent.read("f")


@pytest.mark.parametrize("sent", ["invalid", "lost"])
async def test_a_rich_client_is_asked_for_the_whole_text(editor, proposal, sent):
    document = editor.documents[editor.uri("f")]
    document.change(document.span(0, 0), "unseen\n")
    document.version += 1
    if sent == "invalid":
        editor.notify(types.TEXT_DOCUMENT_DID_CHANGE, {})
    await editor.accept(proposal)
    assert editor.text("f") == "unseen\ntop\nlimit = 20\n"


async def test_the_agent_is_killed(editor, agent, root):
    await editor.open("f", TEXT)
    words = ["--version", await agent.version("f"), "--old-string", "10", "--new-string", "20"]
    process = await asyncio.create_subprocess_exec(REDLINE, "edit", "f", *words, cwd=root)
    [queued] = await until(lambda: editor.queue["proposals"])
    process.kill()
    await process.wait()
    await until(lambda: not editor.queue["proposals"])
    assert ((await agent.wait(queued["id"])).status, editor.text("f")) == ("withdrawn", TEXT)
    assert "the agent's call was cancelled" in editor.messages[-1]


async def test_a_version_survives_a_restart_but_its_old_text_does_not(root, agent):
    async with running_editor(root, declares=RICH) as editor:
        await editor.open("f", TEXT)
        version = await agent.version("f")
    async with running_editor(root, declares=RICH, autoAccept=["**"]):
        assert (await agent.edit("f", "10", "20", version=version)).status == "accepted"
        editor.path("f").write_text("later\n" + TEXT)
        answer = await agent.edit("f", "top", "up", version=version)
        assert answer.fields == {"code": "stale_version"}


@pytest.mark.parametrize(("typed", "disk"), [("", b"\xe9\nb\n"), ("x", b"\xe9\na\n")])
async def test_a_buffer_altered_on_loading_is_never_saved(editor, agent, typed, disk):
    await editor.open("f", b"\xe9\na\n")
    await editor.configure(save="always")
    await editor.type("f", typed)
    await editor.accept(await agent.propose("f", "a", "b"))
    assert (editor.path("f").read_bytes(), editor.text("f")) == (disk, typed + "\ufffd\nb\n")
