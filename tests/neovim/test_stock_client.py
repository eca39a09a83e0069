"""Neovim's own LSP client, with no plugin: what it does with versions, and what agents hear."""

import pytest

from tests.harness.waiting import until
from tests.neovim.editor import APPLY, neovim, served

_ACCEPT = """
local command = { command = "redline.accept", title = "Accept", arguments = { ... } }
vim.lsp.get_clients()[1]:exec_cmd(command)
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


async def test_a_skipped_edit_is_not_reported_as_applied(stock, agent):
    await typed_in(stock, agent)
    proposal = await agent.propose("a.txt", "two", "2")
    await stock.before_next(APPLY, "normal! ggOtyped")
    await stock.lua(_ACCEPT, proposal)
    reply = await agent.wait(proposal)
    assert await stock.lua("return reply.applied") is True
    assert await stock.lines() == ["typed", "😀 one!", "😀 two"]
    assert reply.outcome == "stale_version"


async def test_a_key_in_a_buffer_at_version_0_does_not_misplace_the_edit(stock, agent):
    proposal = await agent.propose("a.txt", "two", "2")
    await stock.before_next(APPLY, "normal! ggOtyped")
    await stock.lua(_ACCEPT, proposal)
    assert (await agent.wait(proposal)).outcome == "stale_version"
    assert await stock.lines() == ["typed", "😀 one", "😀 two"]


async def test_a_half_applied_change_is_not_reported_as_applied(stock, agent):
    await typed_in(stock, agent)
    proposal = await agent.propose_all(("a.txt", "two", "2"), ("b.txt", "two", "2"))
    await stock.before_next(APPLY, "normal! ggOtyped")
    await stock.lua(_ACCEPT, proposal)
    reply = await agent.wait(proposal)
    assert (await stock.lines("a.txt"))[-1] == "😀 two"
    assert (await stock.lines("b.txt"))[-1] == "😀 2"
    assert (reply.status, reply.hunks) == ("partial", "1/2")
