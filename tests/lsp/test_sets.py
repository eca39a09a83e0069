"""Change sets in an editor: operations on open files, and all or nothing."""

import pytest

from redline.lsp import wire
from tests.harness.editor import running_editor
from tests.harness.trees import plant, tree

TEXT = "top\nlimit = 10\n"
RAISE = {"old_string": "10", "new_string": "20"}


async def test_a_move_keeps_the_unsaved_typing_and_so_does_its_revert(editor, agent, root):
    await editor.open("f", TEXT)
    await editor.type("f", "typed\n")
    proposal = (await agent.change(("f", RAISE), ("f", {"move_to": "d/g"}), wait_seconds=0)).id
    assert [hunk["movesTo"] for hunk in await editor.hunks("f")] == ["d/g", ""]
    await editor.accept(proposal)
    assert (len(editor.applied), (await agent.wait(proposal)).saved) == (1, "no")
    assert (editor.text("d/g"), tree(root)) == ("typed\ntop\nlimit = 20\n", {"d/g": TEXT.encode()})
    await editor.accept((await editor.command(wire.REVERT, proposal))["id"])
    assert (editor.text("f"), tree(root)) == ("typed\n" + TEXT, {"f": TEXT.encode()})


@pytest.mark.parametrize("content", [b"a = 10\n", b"\xe9\na = 10\n"])
async def test_a_clean_open_file_is_edited_moved_and_saved(editor, agent, root, content):
    await editor.open("f", content)
    await editor.configure(autoAccept=["**"])
    assert (await agent.change(("f", RAISE | {"move_to": "g"}))).saved == "yes"
    assert (tree(root), editor.tabs) == ({"g": content.replace(b"10", b"20")}, {editor.uri("g")})


async def test_deleting_unsaved_typing_needs_a_decision_and_can_be_reverted(editor, agent, root):
    await editor.open("clean", TEXT)
    await editor.open("f", TEXT)
    await editor.type("f", "typed\n")
    await editor.configure(autoAccept=["**"])
    assert (await agent.change(("clean", {"delete": True}))).deleted == "yes"
    answer = await agent.change(("f", {"delete": True}), wait_seconds=0.2)
    assert (answer.status, await editor.accept(answer.id)) == ("pending", True)
    assert (tree(root), editor.documents) == ({}, {})
    await editor.accept((await editor.command(wire.REVERT, answer.id))["id"])
    assert (root / "f").read_text() == "typed\n" + TEXT


@pytest.mark.parametrize("entry", [{"move_to": "g"}, {"delete": True}])
async def test_an_editor_that_cannot_move_or_delete_has_to_save_first(plain, agent, root, entry):
    await plain.open("f", TEXT)
    await plain.type("f", "typed\n")
    proposal = (await agent.change(("f", entry), wait_seconds=0)).id
    assert not await plain.accept(proposal)
    assert "f has to be saved first" in plain.messages[-1]
    plain.save("f")
    assert await plain.accept(proposal)
    assert "f" not in tree(root)


async def test_a_large_set_loads_no_file_but_uses_those_that_are_open(editor, agent, root):
    names = [f"f{n}" for n in range(130)]
    plant(root, dict.fromkeys(names, TEXT))
    version = await agent.version("f0")
    await editor.open("f1")
    proposal = await agent.propose_all(
        *((name, "10", "20", {"version": version}) for name in names)
    )
    await editor.type("f1", "typed\n")
    await editor.accept(proposal)
    assert (await agent.wait(proposal)).count("saved=yes") == 129
    assert (len(editor.documents), editor.text("f1")) == (2, "typed\ntop\nlimit = 20\n")
    assert "limit = 20" in await agent.read("f0")


@pytest.mark.parametrize(
    ("written", "status"), [("shell\n" + TEXT, "accepted"), ("limit = 77\n", "refused")]
)
async def test_buffers_and_disk_land_together_or_not_at_all(plain, agent, root, written, status):
    await plain.open("open", TEXT)
    plant(root, {"closed": TEXT})
    proposal = await agent.propose_all(("open", "10", "20"), ("closed", "10", "20"))
    plain.before_apply = [lambda: plant(root, {"closed": written})]
    await plain.accept(proposal)
    assert (await agent.wait(proposal)).status == status
    landed = ["20" in plain.text("open"), "20" in (root / "closed").read_text()]
    assert (landed, len(tree(root))) == ([status == "accepted"] * 2, 2)


async def test_text_is_taken_back_if_the_editor_fails_to_move_the_file(editor, agent, root):
    await editor.open("f", TEXT)
    proposal = (await agent.change(("f", RAISE | {"move_to": "g"}), wait_seconds=0)).id
    editor.before_apply = [lambda: plant(root, {"g": "mine\n"})]
    assert not await editor.accept(proposal)
    assert (editor.text("f"), tree(root)) == (TEXT, {"f": TEXT.encode(), "g": b"mine\n"})
    (root / "g").unlink()
    assert await editor.accept(proposal)
    assert tree(root) == {"g": b"top\nlimit = 20\n"}


async def test_a_client_that_may_check_one_version_gets_one_document_at_a_time(plain, agent):
    await plain.open("f", TEXT)
    await plain.open("g", TEXT)
    proposal = await agent.propose_all(("f", "10", "20"), ("g", "10", "20"))
    plain.before_apply = [lambda: None, lambda: plain.splice("g", 0, 0, "k\n")]
    assert await plain.accept(proposal)
    assert [len(edit["documentChanges"]) for edit in plain.applied] == [1, 1]
    assert plain.text("g") == "k\ntop\nlimit = 20\n"


async def test_a_client_that_checks_no_version_is_sent_no_edit(root, agent):
    async with running_editor(root, workspace_edit={}) as editor:
        await editor.open("f", TEXT)
        await editor.type("f", "typed\n")
        assert not await editor.accept(await agent.propose("f", "10", "20"))
        assert editor.applied == []


async def test_a_deletion_is_true_before_the_editor_says_that_it_closed_the_file(editor, agent):
    await editor.open("f", TEXT)
    await editor.type("f", "typed\n")
    proposal = (await agent.change(("f", {"delete": True}), wait_seconds=0)).id
    editor.change_delay = 0.3
    await editor.accept(proposal)
    assert (await agent.wait(proposal)).deleted == "yes"


async def test_a_move_stays_within_a_folder_that_is_renamed(editor, agent, root):
    plant(root, {"d/a": TEXT})
    proposal = (await agent.change(("d/a", {"move_to": "d/b"}), wait_seconds=0)).id
    await editor.rename("d", "e")
    await editor.accept(proposal)
    assert tree(root) == {"e/b": TEXT.encode()}


async def test_a_set_is_finished_once_a_silent_editor_shows_its_share(plain, agent, root):
    await plain.open("f", TEXT)
    proposal = (await agent.change(("f", RAISE), ("n", {"content": "a"}), wait_seconds=0)).id
    plain.change_delay = 7
    assert not await plain.accept(proposal)
    assert "has not confirmed" in await agent.wait(proposal, 0)
    assert ((await agent.wait(proposal)).status, (root / "n").exists()) == ("accepted", True)


async def test_the_file_that_made_a_set_stale_is_the_one_named(editor, agent):
    await editor.open("f", TEXT)
    await editor.open("g", TEXT)
    proposal = await agent.propose_all(("f", "10", "20"), ("g", "10", "20"))
    await editor.type("g", "7", over="10")
    await editor.accept(proposal)
    await agent.wait(proposal)
    await editor.settle()
    assert "dropped: g has changed" in editor.messages[-1]


async def test_revert_takes_back_what_an_undo_left(editor, agent, root):
    await editor.open("f", TEXT)
    await editor.open("g", TEXT)
    entries = ("f", RAISE), ("g", {"move_to": "h"}), ("n", {"content": "a"})
    await editor.accept(proposal := (await agent.change(*entries, wait_seconds=0)).id)
    await agent.wait(proposal)
    await editor.undo("f")
    editor.save("f")
    await editor.rename("h", "g")
    await editor.accept((await editor.command(wire.REVERT, proposal))["id"])
    assert tree(root) == {"f": TEXT.encode(), "g": TEXT.encode()}
    assert await editor.command(wire.REVERT, proposal) is None
