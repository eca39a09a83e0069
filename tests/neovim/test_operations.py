"""Files that an agent moves, creates and deletes, and files that the developer renames."""

import pytest

from tests.harness.waiting import until
from tests.neovim.editor import (
    ACCEPT,
    ACCEPT_ALL,
    APPLY,
    REJECT,
    on_a_terminal,
    propose_operations,
    with_options,
)

_PLACE = "[bufnr(), win_getid(), getcurpos(), winnr('$')]"


@on_a_terminal
async def test_a_move_keeps_the_buffer_the_window_the_typing_and_the_mode(nvim, agent, root):
    await nvim.open("a.sh", "one\ntwo\n")
    (root / "a.sh").chmod(0o750)
    await nvim.type(":split<CR>GA typed<Esc>")
    proposal = await propose_operations(agent, ("a.sh", {"move_to": "new/deep/b.sh"}))
    await nvim.type("]r")
    await nvim.shows("MOVE FILE a.sh → new/deep/b.sh\n└ tester\none\n")
    await nvim.settle()
    place = await nvim.eval(_PLACE)
    await nvim.type(ACCEPT)
    reply = await agent.wait(proposal)
    assert reply.status == "accepted"
    assert "moved_to=" in reply
    moved = root / "new/deep/b.sh"
    assert (moved.read_text(), moved.stat().st_mode & 0o777) == ("one\ntwo\n", 0o750)
    assert not (root / "a.sh").exists()
    assert await nvim.eval(_PLACE) == place
    assert await nvim.eval("getbufinfo()->map('[v:val.name, v:val.changed]')") == [[str(moved), 1]]
    assert "two typed" in await agent.read("new/deep/b.sh")
    assert (await agent.read("a.sh")).outcome == "file_not_found"
    await nvim.type(":silent write<CR>")
    assert (await nvim.mode(), moved.read_text()) == ("n", "one\ntwo typed\n")
    await nvim.type("u")
    assert await nvim.lines() == ["one", "two"]


@on_a_terminal
@pytest.mark.parametrize("typed", ["", " typed"])
async def test_a_set_of_every_operation_lands_whole(nvim, agent, root, typed):
    (root / "closed.txt").write_text("closed\n")
    await nvim.open("gone.txt", "gone\n")
    await nvim.open("a.txt", "one\ntwo\n")
    await nvim.type(f"A{typed}<Esc>")
    proposal = await propose_operations(
        agent,
        ("a.txt", {"old_string": "two", "new_string": "2"}),
        ("a.txt", {"move_to": "to/a.txt"}),
        ("closed.txt", {"move_to": "to/closed.txt"}),
        ("gone.txt", {"delete": True}),
        ("to/new.txt", {"content": "new\n"}),
    )
    await nvim.shows("Also: move closed.txt to to/closed.txt, delete gone.txt, create to/new.txt")
    await nvim.type(ACCEPT_ALL)
    assert (await agent.wait(proposal)).status == "accepted"
    assert {str(path.relative_to(root)): path.read_text() for path in root.rglob("*.txt")} == {
        "to/a.txt": "one\ntwo\n" if typed else "one\n2\n",
        "to/closed.txt": "closed\n",
        "to/new.txt": "new\n",
    }
    await until(lambda: nvim.eval("getbufinfo()->map('bufname(v:val.bufnr)') == ['to/a.txt']"))
    assert (await nvim.mode(), await nvim.lines()) == ("n", [f"one{typed}", "2"])


@pytest.mark.parametrize("move", [ACCEPT, REJECT])
async def test_a_move_is_decided_apart_from_the_files_text(nvim, agent, root, move):
    await nvim.open("a.txt", "one\ntwo\n")
    proposal = await propose_operations(
        agent, ("a.txt", {"move_to": "b.txt"}), ("a.txt", {"old_string": "two", "new_string": "2"})
    )
    await nvim.shows("2\nAlso: move a.txt to b.txt")
    await nvim.type(move)
    await nvim.drawn_as({2: ["2", "└ tester (2 hunks in all)"]})
    await nvim.decide(ACCEPT)
    name, status = ("b.txt", "accepted") if move == ACCEPT else ("a.txt", "partial")
    assert (await agent.wait(proposal)).status == status
    assert {path.name: path.read_text() for path in root.iterdir()} == {name: "one\n2\n"}


@on_a_terminal
async def test_a_move_and_a_change_to_the_first_line_are_told_apart(nvim, agent, root):
    await nvim.open("a.txt", "one\n")
    await propose_operations(
        agent, ("a.txt", {"move_to": "b.txt"}), ("a.txt", {"old_string": "one", "new_string": "1"})
    )
    await nvim.shows("MOVE FILE")
    await nvim.lua(
        "vim.ui.select = function(all, how) asked = vim.tbl_map(how.format_item, all) end"
    )
    await nvim.type(ACCEPT)
    assert await nvim.lua("return asked") == ["MOVE FILE a.txt → b.txt", "1"]


async def test_a_move_onto_a_file_that_appears_is_blocked_until_it_goes(nvim, agent, root):
    await nvim.open("a.txt", "mine\n")
    proposal = await propose_operations(agent, ("a.txt", {"move_to": "b.txt"}))
    await nvim.before_next(APPLY, "call writefile(['theirs'], 'b.txt')")
    await nvim.decide(ACCEPT)
    assert "exists" in await nvim.blocked()
    assert [(root / name).read_text() for name in ("a.txt", "b.txt")] == ["mine\n", "theirs\n"]
    (root / "b.txt").unlink()
    await nvim.decide(ACCEPT)
    assert (await agent.wait(proposal)).status == "accepted"
    assert (root / "b.txt").read_text() == "mine\n"


@on_a_terminal
@pytest.mark.parametrize(
    ("content", "typed", "banner"),
    [("one\ntwo\n", "", ""), ("", "", ""), ("one\n", "x", ", with its unsaved changes")],
    ids=["clean", "empty", "unsaved"],
)
async def test_a_deletion_closes_the_buffer_and_keeps_its_windows(
    nvim, agent, root, content, typed, banner
):
    await nvim.open("other.txt", "other\n")
    await nvim.open("a.txt", content)
    await nvim.type(f":split<CR>A{typed}<Esc>")
    proposal = await propose_operations(agent, ("a.txt", {"delete": True}))
    await nvim.shows(f"DELETE FILE a.txt{banner}\n")
    assert len(await nvim.removed()) == content.count("\n")
    await nvim.type(ACCEPT)
    assert "deleted=yes" in await agent.wait(proposal)
    assert not (root / "a.txt").exists()
    await until(lambda: nvim.eval("!bufexists('a.txt')"))
    assert (await nvim.mode(), await nvim.eval("[winnr('$'), bufname()]")) == ("n", [2, ""])


@on_a_terminal
async def test_a_deletion_is_not_accepted_while_its_banner_is_out_of_sight(nvim, agent, root):
    await nvim.open("a.txt", "line\n" * 200)
    await nvim.type("G")
    proposal = await propose_operations(agent, ("a.txt", {"delete": True}))
    await until(nvim.virtual_lines)
    await nvim.type(ACCEPT)
    await nvim.shows("DELETE FILE a.txt\n└ tester\nline\n")
    await nvim.settle()
    assert (await agent.wait(proposal, 0)).status == "pending"
    await nvim.type(ACCEPT)
    assert (await agent.wait(proposal)).status == "accepted"


async def test_a_key_that_crosses_a_deletion_is_not_lost(nvim, agent, root):
    await nvim.open("a.txt", "one\n")
    await nvim.type("A typed<Esc>")
    proposal = await propose_operations(agent, ("a.txt", {"delete": True}))
    await nvim.before_next(APPLY, "normal! A more")
    await nvim.decide(ACCEPT)
    assert (await agent.wait(proposal)).outcome == "stale_version"
    assert (await nvim.lines(), (root / "a.txt").read_text()) == (["one typed more"], "one\n")


async def test_a_key_that_crosses_the_closing_of_a_deleted_file_is_not_lost(nvim, agent, root):
    await nvim.open("a.txt", "one\n")
    await propose_operations(agent, ("a.txt", {"delete": True}))
    await nvim.before_next("redline/close", "normal! A typed")
    await nvim.decide(ACCEPT)
    await until(lambda: nvim.eval("&modified"))
    assert await nvim.lines() == ["one typed"]


@on_a_terminal
async def test_each_banner_is_in_sight_on_arriving(nvim, agent, root):
    for name in ("a.txt", "b.txt"):
        (root / name).write_text("line\n" * 200)
    await propose_operations(
        agent,
        ("a.txt", {"delete": True}),
        ("b.txt", {"move_to": "c.txt"}),
        ("d.txt", {"content": "new\n"}),
    )
    await nvim.shows("tester proposes to delete a.txt, and 2 more")
    for banner in ["DELETE FILE a.txt", "MOVE FILE b.txt → c.txt", "NEW FILE d.txt\nnew\n"] * 2:
        await nvim.type("]r")
        await nvim.shows(banner)


@with_options(terminal=True, settings={"autoAccept": ["**"]})
async def test_typing_goes_on_through_an_automatic_move(nvim, agent, root):
    await nvim.open("a.txt", "\n")
    await nvim.type("ibefore")
    assert (await agent.change(("a.txt", {"move_to": "b.txt"}))).status == "accepted"
    await nvim.type(" after")
    assert (await nvim.mode(), await nvim.lines("b.txt")) == ("i", ["before after"])
    assert (root / "b.txt").read_text() == "\n"


RENAMES = {
    "a file": "lua vim.lsp.util.rename('old/a.txt', 'new/a.txt')",
    "a folder": "lua vim.lsp.util.rename('old', 'new')",
    "rename() and :file": "call rename('old', 'new') | file new/a.txt",
    ":saveas and delete()": "call mkdir('new') | saveas new/a.txt | call delete('old/a.txt')",
}


@pytest.mark.parametrize(
    ("how", "loaded"), [*[(how, True) for how in RENAMES], ("a file", False), ("a folder", False)]
)
async def test_a_proposal_follows_a_rename(nvim, agent, root, how, loaded):
    (root / "old").mkdir()
    (root / "old/a.txt").write_text("one\n")
    if loaded:
        await nvim.open("old/a.txt")
    proposal = await agent.propose("old/a.txt", "one", "1")
    await nvim.command(RENAMES[how])
    await nvim.settle()
    await nvim.decide(ACCEPT)
    reply = await agent.wait(proposal)
    assert (reply.status, reply.saved) == ("accepted", "yes")
    assert [(path, path.read_text()) for path in root.rglob("*.txt")] == [
        (root / "new/a.txt", "1\n")
    ]


@pytest.mark.parametrize("command", ["saveas b.txt", "file b.txt"])
async def test_a_proposal_stays_with_a_file_that_was_only_copied(nvim, agent, root, command):
    await nvim.open("a.txt", "one\n")
    proposal = await agent.propose("a.txt", "one", "1")
    await nvim.command(command)
    await nvim.decide(ACCEPT)
    assert (await agent.wait(proposal)).status == "accepted"
    assert ((root / "a.txt").read_text(), await nvim.lines("b.txt")) == ("1\n", ["one"])


async def test_a_file_that_a_shell_moves_ends_its_proposal(nvim, agent):
    await nvim.open("a.txt", "one\n")
    proposal = await agent.propose("a.txt", "one", "1")
    await nvim.command("silent !mv a.txt b.txt")
    assert (await agent.wait(proposal)).outcome == "file_not_found"
    await nvim.drawn_as({})
    await nvim.command("let v:errmsg = ''")  # Neovim's own E211
