"""Pending work outlasts an undo, a blocked file, and the end of the server or of Neovim."""

import asyncio

import pytest

from tests.harness.waiting import until
from tests.neovim.editor import ACCEPT, REJECT, neovim, on_a_terminal, served

FIRST = {1: ["1", "└ tester (2 hunks in all)"]}
SECOND = {3: ["2", "└ tester (2 hunks in all)"]}


async def half_accepted(nvim, agent):
    await nvim.open("a.txt", "one\n\ntwo\n")
    proposal = await agent.propose_all(("a.txt", "one", "1"), ("a.txt", "two", "2"))
    await nvim.drawn_as(FIRST | SECOND)
    await nvim.type(ACCEPT)
    await nvim.drawn_as(SECOND)
    return proposal


async def test_an_undone_hunk_is_pending_again_and_can_be_rejected(nvim, agent, root):
    proposal = await half_accepted(nvim, agent)
    await nvim.type("u")
    await nvim.drawn_as(FIRST | SECOND)
    await nvim.type(f"gg{REJECT}G{ACCEPT}")
    reply = await agent.wait(proposal)
    assert (reply.status, reply.hunks, reply.saved) == ("partial", "1/2", "yes")
    assert (root / "a.txt").read_text() == "one\n\n2\n"


async def test_a_redone_hunk_is_accepted_again(nvim, agent, root):
    proposal = await half_accepted(nvim, agent)
    await nvim.type("u")
    await nvim.drawn_as(FIRST | SECOND)
    await nvim.type("<C-r>")
    await nvim.drawn_as(SECOND)
    await nvim.type(f"G{ACCEPT}")
    assert (await agent.wait(proposal)).status == "accepted"
    assert (root / "a.txt").read_text() == "1\n\n2\n"


@pytest.mark.parametrize("command", ["edit!", "bdelete! | edit a.txt"])
async def test_a_hunk_that_is_dropped_unsaved_is_pending_again(nvim, agent, command):
    await half_accepted(nvim, agent)
    await nvim.command(command)
    await nvim.drawn_as(FIRST | SECOND)


async def test_a_slip_of_the_finger_that_is_undone_costs_nothing(nvim, agent):
    await nvim.open("a.txt", "one\n")
    proposal = await agent.propose("a.txt", "one", "1")
    await until(nvim.virtual_lines)
    await nvim.type("aX<Esc>")
    await nvim.drawn_as({})
    await nvim.type("u")
    await nvim.decide(ACCEPT)
    assert (await agent.wait(proposal)).status == "accepted"


@on_a_terminal
@pytest.mark.parametrize("option", ["readonly", "nomodifiable"])
async def test_a_blocked_file_says_why_and_can_be_tried_again(nvim, agent, root, option):
    await nvim.open("a.txt", "one\n")
    proposal = await agent.propose("a.txt", "one", "1")
    await nvim.command(f"setlocal {option}")
    await nvim.decide(ACCEPT)
    await nvim.shows("read-only")
    assert "read-only" in await nvim.blocked()
    assert (await nvim.mode(), (await agent.wait(proposal, 0)).status) == ("n", "pending")
    await nvim.command("setlocal noreadonly modifiable")
    await nvim.type(ACCEPT)
    assert (await agent.wait(proposal)).saved == "yes"
    assert (root / "a.txt").read_text() == "1\n"


@pytest.mark.parametrize("how", ["kill", "setup", ":lsp restart"])
async def test_a_review_goes_on_after_the_server_restarts(nvim, agent, how):
    proposal = await half_accepted(nvim, agent)
    await nvim.type("jAtyped<Esc>")
    waiting = asyncio.create_task(agent.wait(proposal, 30))
    await nvim.settle()
    if how == "kill":
        (await nvim.server()).kill()
    elif how == "setup":
        await nvim.start_plugin()
    else:
        await nvim.command("lsp restart redline")
    await until(lambda: nvim.lua("return not vim.lsp.get_client_by_id(1)"))
    await nvim.drawn_as(SECOND)
    await nvim.type(f"G{ACCEPT}")
    reply = await waiting
    assert (reply.status, reply.saved) == ("accepted", "no")
    assert await nvim.lines() == ["1", "typed", "2"]


async def test_a_review_goes_on_in_the_next_neovim(agent, root):
    async with neovim(root) as nvim:
        await nvim.start_plugin()
        await served(agent)
        proposal = await half_accepted(nvim, agent)
        waiting = asyncio.create_task(agent.wait(proposal, 30))
        await nvim.quit()
    (root / "a.txt").write_text("one\n\ntwo\nadded meanwhile\n")
    async with neovim(root) as nvim:
        await nvim.start_plugin()
        await until(lambda: nvim.lua("return redline.pending() == 1"))
        assert "tester proposes to change a.txt" in await nvim.messages()
        await nvim.type("]r")
        await nvim.drawn_as(FIRST | SECOND)  # The first was accepted, but never saved.
        await nvim.type(f"{ACCEPT}3G{ACCEPT}")
        assert (await waiting).status == "accepted"
    assert (root / "a.txt").read_text() == "1\n\n2\nadded meanwhile\n"


async def test_a_server_that_keeps_crashing_stays_stopped(nvim):
    for crash in range(1, 6):
        await until(
            lambda n=crash: nvim.lua("return vim.lsp.get_clients({ id = ... })[1] ~= nil", n)
        )
        (await nvim.server()).kill()
    await until(lambda: nvim.eval("execute('messages') =~ 'stays stopped'"))
    assert await nvim.lua("return vim.lsp.get_client_by_id(6) == nil")


async def test_which_of_two_neovims_gets_a_proposal(nvim, agent, root, home):
    async def gets(chosen, name, focused):
        await focused.command("doautocmd FocusGained")
        await focused.settle()
        before = await chosen.lua("return redline.pending()")
        await agent.propose(name, "one", "1")
        await until(lambda: chosen.lua("return redline.pending() > ...", before))

    for name in ("a.txt", "b.txt", "loaded.txt", "typed.txt"):
        (root / name).write_text("one\n")
    async with neovim(root) as other:
        await other.start_plugin()
        await until(lambda: len(list((home / "reviewers").glob("*.json"))) == 2)
        await gets(nvim, "a.txt", focused=nvim)
        await gets(other, "b.txt", focused=other)
        await nvim.open("loaded.txt")
        await gets(nvim, "loaded.txt", focused=other)
        await nvim.open("typed.txt")
        await nvim.type("otyped<Esc>")
        await other.open("typed.txt")
        await gets(nvim, "typed.txt", focused=other)
