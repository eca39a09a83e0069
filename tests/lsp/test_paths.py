"""One file is one document, and one reviewer serves it."""

import pytest
from lsprotocol import types
from pygls import uris

from redline.lsp.documents import buffers
from tests.harness.editor import RICH, running_editor


@pytest.mark.parametrize(
    ("opened", "asked"), [("link", "a:b"), ("a:b", "link"), ("a:b", "d/../a:b")]
)
async def test_the_open_buffer_wins_however_the_path_is_spelled(editor, agent, root, opened, asked):
    (root / "a:b").write_text("a\n")
    (root / "link").symlink_to("a:b")
    (root / "d").mkdir()
    await editor.open(opened, unsaved="typed\n")
    await editor.accept(await agent.propose(asked, "typed", "edited"))
    assert [document.text for document in editor.documents.values()] == ["edited\n"]


async def test_of_a_link_and_its_target_the_unsaved_one_wins(editor, agent, root):
    await editor.open("f", "a\n")
    (root / "link").symlink_to("f")
    await editor.open("link")
    await editor.type("f", "typed ")
    assert "typed a" in await agent.read("link")


async def test_a_folder_opened_through_a_link_gets_its_own_uris(root, agent):
    (root / "real").mkdir()
    (root / "real/f").write_text("a\n")
    (root / "link").symlink_to("real")
    async with running_editor(root / "link", declares=RICH) as editor:
        await agent.read("real/f")
        assert list(editor.documents) == [editor.uri("f")]


def test_drive_letter_case_and_escaping_do_not_count(monkeypatch):
    monkeypatch.setattr(uris, "IS_WIN", True)
    assert buffers.path_of("file:///C%3A/p/f") == buffers.path_of("file:///c:/p/f")


async def test_folders_come_and_go(root, agent):
    for name in "p", "p2":
        (root / name).mkdir()
        (root / name / "f").write_text("a\n")
    async with running_editor(root, folders=[root / "p"]) as editor:
        assert (await agent.read("p2/f")).outcome == "no_editor"
        event = types.WorkspaceFoldersChangeEvent(
            [types.WorkspaceFolder(editor.uri("p2"), "p2")], []
        )
        editor.client.workspace_did_change_workspace_folders(
            types.DidChangeWorkspaceFoldersParams(event)
        )
        await editor.settle()
        assert [(await agent.read(f"{name}/f")).status for name in ("p", "p2")] == ["ok", "ok"]


async def test_unsaved_changes_win_then_an_open_file_then_the_deepest_folder(editor, agent, root):
    await editor.open("sub/f", "a\n")
    await editor.open("sub/g", "a\n")
    (root / "sub/h").write_text("a\n")
    async with running_editor(root / "sub", declares=RICH) as deep:
        await agent.read("sub/f")
        await agent.read("sub/h")
        assert list(deep.documents) == [deep.uri("h")]
        await deep.open("f")
        await editor.type("sub/f", "outer ")
        assert "outer a" in await agent.read("sub/f")
        await deep.open("g", unsaved="inner a\n")
        answer = await agent.multi_edit(("sub/f", "a", "b"), ("sub/g", "a", "b"))
        assert "another window" in answer
