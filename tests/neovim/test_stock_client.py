"""Neovim's own LSP client, with no plugin: what it does with versions, and what agents hear."""

import pytest

from tests.harness.waiting import until
from tests.neovim.editor import APPLY, neovim, propose_operations, served

_ACCEPT = """
local command = { command = "redline.accept", title = "Accept", arguments = { ... } }
_G.answer = nil
vim.lsp.get_clients()[1]:exec_cmd(command, nil, function(_, result) _G.answer = result end)
"""

# Types a line as the given edit arrives, and notes how many documents each edit has.
_TYPE_DURING = """
local number, name = ...
_G.sizes = {}
vim.lsp.get_clients()[1].handlers["workspace/applyEdit"] = function(failure, params, context)
  table.insert(sizes, #params.edit.documentChanges)
  if #sizes == number then
    vim.fn.appendbufline(name, 0, "typed")
  end
  return vim.lsp.handlers["workspace/applyEdit"](failure, params, context)
end
"""

_APPLY_DIRECTLY = """
local changes = vim.tbl_map(function(target)
  local start = { line = 0, character = 0 }
  return {
    textDocument = { uri = vim.uri_from_bufnr(vim.fn.bufnr(target[1])), version = target[2] },
    edits = { { range = { start = start, ["end"] = start }, newText = "EDIT " } },
  }
end, ...)
local context = { client_id = vim.lsp.get_clients()[1].id }
local params = { edit = { documentChanges = changes } }
return vim.lsp.handlers["workspace/applyEdit"](nil, params, context)
"""


@pytest.fixture
async def stock(root, agent):
    async with neovim(root) as nvim:
        for name in ("b.txt", "a.txt"):
            await nvim.open(name, "😀 one\n😀 two\n")
            await nvim.attach_stock_client()
        await served(agent)
        yield nvim


@pytest.mark.parametrize(
    ("versions", "edited"),
    [
        pytest.param([1], [False], id="an older version is skipped"),
        pytest.param([0], [True], id="version 0 is not checked"),
        pytest.param([999], [True], id="a later version passes"),
        pytest.param([1, 1], [False, True], id="only the first document is checked"),
    ],
)
async def test_neovim_says_applied_whatever_it_did(stock, versions, edited):
    names = ["a.txt", "b.txt"][: len(versions)]
    for name in names:
        await stock.command(f"call setbufline('{name}', 1, 'typed')")
    reply = await stock.lua(_APPLY_DIRECTLY, list(zip(names, versions, strict=True)))
    assert reply["applied"] is True
    assert [(await stock.lines(name))[0] == "EDIT typed" for name in names] == edited


async def test_a_code_action_accepts_an_edit(stock, agent, root):
    proposal = await agent.propose("a.txt", "one", "é😁")
    await stock.lua(
        "vim.lsp.buf.code_action({ apply = true, filter = function(action)\n"
        "return vim.startswith(action.title, 'Accept') end })"
    )
    reply = await agent.wait(proposal)
    assert (reply.status, reply.saved) == ("accepted", "no")
    assert await stock.lines() == ["😀 é😁", "😀 two"]
    assert (root / "a.txt").read_text() == "😀 one\n😀 two\n"


async def typed_in(stock, agent):
    """Gives a.txt a version above 0."""
    await stock.type("ggA!<Esc>")

    async def seen():
        return "one!" in await agent.read("a.txt")

    await until(seen)


async def accept(stock, proposal):
    """Says whether the server calls it applied."""
    await stock.lua(_ACCEPT, proposal)
    return (await until(lambda: stock.lua("return answer")))["applied"]


@pytest.mark.parametrize("version", ["0", "above 0"])
async def test_a_skipped_edit_leaves_the_proposal_pending(stock, agent, version):
    if version != "0":
        await typed_in(stock, agent)
    first = (await stock.lines())[0]
    proposal = await agent.propose("a.txt", "two", "2")
    await stock.before_next(APPLY, "normal! ggOtyped")
    assert not await accept(stock, proposal)
    assert await stock.lua("return reply.applied") is True
    assert await stock.lines() == ["typed", first, "😀 two"]
    assert (await agent.wait(proposal, 0)).status == "pending"
    assert await accept(stock, proposal)
    assert (await agent.wait(proposal)).status == "accepted"
    assert await stock.lines() == ["typed", first, "😀 2"]


@pytest.mark.parametrize("during", [1, 2], ids=["first edit", "second edit"])
@pytest.mark.parametrize("name", ["a.txt", "b.txt"])
async def test_typing_neither_misplaces_nor_half_makes_a_set(stock, agent, root, name, during):
    (root / "closed.txt").write_text("two\n")
    names = ["a.txt", "b.txt", "closed.txt"]
    proposal = await agent.propose_all(*[(each, "two", "2") for each in names])
    await stock.lua(_TYPE_DURING, during, name)

    async def check(word):
        for each in names[:2]:
            assert await stock.lines(each) == ["typed"] * (each == name) + ["😀 one", f"😀 {word}"]
        assert (root / "closed.txt").read_text() == f"{word}\n"

    skipped = name == names[during - 1]
    assert await accept(stock, proposal) == (not skipped)
    if skipped:
        await check("two")
        assert (await agent.wait(proposal, 0)).status == "pending"
        assert await accept(stock, proposal)
    await check("2")
    assert (await agent.wait(proposal)).status == "accepted"
    assert set(await stock.lua("return sizes")) == {1}


async def test_a_clean_buffer_follows_its_files_move(stock, agent, root):
    proposal = await propose_operations(agent, ("a.txt", {"move_to": "new/c.txt"}))
    assert await accept(stock, proposal)
    assert (await agent.wait(proposal)).status == "accepted"
    assert not (root / "a.txt").exists()
    assert await stock.lines("new/c.txt") == ["😀 one", "😀 two"]
    assert (root / "new/c.txt").read_text() == "😀 one\n😀 two\n"


async def test_typing_does_not_half_make_an_edit_with_a_move(stock, agent, root):
    edit = {"old_string": "two", "new_string": "2"}
    proposal = await propose_operations(agent, ("a.txt", edit), ("a.txt", {"move_to": "c.txt"}))
    await stock.before_next(APPLY, "normal! ggOtyped")
    assert not await accept(stock, proposal)
    assert not (root / "c.txt").exists()
    await stock.command("silent write")
    assert await accept(stock, proposal)
    assert (await agent.wait(proposal)).status == "accepted"
    assert await stock.lines("c.txt") == ["typed", "😀 one", "😀 2"]


@pytest.mark.parametrize("operation", [{"delete": True}, {"move_to": "c.txt"}], ids=str)
async def test_an_unsaved_file_is_not_moved_or_deleted_until_saved(stock, agent, root, operation):
    await typed_in(stock, agent)
    proposal = await propose_operations(agent, ("a.txt", operation))
    assert not await accept(stock, proposal)
    assert (root / "a.txt").read_text() == "😀 one\n😀 two\n"
    assert await stock.lines("a.txt") == ["😀 one!", "😀 two"]
    await stock.command("silent write")
    assert await accept(stock, proposal)
    assert not (root / "a.txt").exists()
