"""The developer types while an agent reads and proposes."""

import pytest

from tests.harness.waiting import until
from tests.neovim.editor import ACCEPT, ACCEPT_ALL, APPLY, with_options


async def test_unsaved_typing_is_read_and_an_accept_does_not_save_it(nvim, agent, root):
    await nvim.open("a.txt", "one\ntwo\n")
    await nvim.type("A 🚀 typed")
    read = await agent.read("a.txt")
    assert read.unsaved == "yes"
    assert "1\tone 🚀 typed\n" in read
    proposal = await agent.propose("a.txt", "two", "2")
    await nvim.type("<Esc>")
    await nvim.decide(ACCEPT)
    assert (await agent.wait(proposal)).saved == "no"
    assert await nvim.lines() == ["one 🚀 typed", "2"]
    assert (root / "a.txt").read_text() == "one\ntwo\n"


@with_options(settings={"save": "always"})
async def test_typing_is_saved_with_an_accept_when_the_setting_says_so(nvim, agent, root):
    await nvim.open("a.txt", "one\n")
    await nvim.type("otyped<Esc>")
    proposal = await agent.propose("a.txt", "one", "1")
    await nvim.decide(ACCEPT)
    assert (await agent.wait(proposal)).saved == "yes"
    assert (root / "a.txt").read_text() == "1\ntyped\n"


async def test_a_line_opened_in_a_file_with_no_final_newline_is_kept(nvim, agent):
    await nvim.open("a.txt", "a")
    await nvim.type("o<Esc>")
    proposal = await agent.propose("a.txt", "a\n", "a\nb")
    await nvim.decide(ACCEPT)
    assert (await agent.wait(proposal)).status == "accepted"
    assert await nvim.lines() == ["a", "b"]


async def test_an_edit_of_an_older_text_is_refused_as_stale(nvim, agent):
    await nvim.open("a.txt", "é = 1\n")
    version = await agent.version("a.txt")
    await nvim.type("o登录<Esc>")
    reply = await agent.edit("a.txt", "1", "2", version=version)
    assert reply.outcome == "stale_version"
    assert "+登录" in reply
    assert await nvim.lines() == ["é = 1", "登录"]


async def test_a_hunk_follows_typing_above_it_and_before_it_on_its_line(nvim, agent):
    await nvim.open("a.txt", "😀 = 1; k = 1\n")
    proposal = await agent.propose("a.txt", "k = 1", "k = '😁'")
    await nvim.type("I漢<Esc>")
    await until(lambda: _shows(nvim, "漢😀 = 1; k = '😁'"))
    await nvim.type("Oabove<Esc>")

    async def redrawn():
        return await nvim.virtual_lines() == {2: ["漢😀 = 1; k = '😁'", "└ tester"]}

    await until(redrawn)
    await nvim.type("j" + ACCEPT)
    assert (await agent.wait(proposal)).status == "accepted"
    assert await nvim.lines() == ["above", "漢😀 = 1; k = '😁'"]


@pytest.mark.parametrize("then", ["", ACCEPT])
async def test_typing_inside_a_hunk_makes_it_stale(nvim, agent, then):
    await nvim.open("a.txt", "limit = 10\n")
    proposal = await agent.propose("a.txt", "limit = 10", "limit = 20")
    await until(nvim.virtual_lines)
    await nvim.type("0aX<Esc>" + then)
    assert (await agent.wait(proposal)).outcome == "stale_version"
    assert await nvim.lines() == ["lXimit = 10"]


async def test_a_key_that_crosses_the_edit_makes_neovim_refuse_it_once(nvim, agent):
    await nvim.open("a.txt", "one\ntwo\n")
    proposal = await agent.propose("a.txt", "two", "2")
    await nvim.before_next(APPLY, "normal! ggOtyped")
    await nvim.decide(ACCEPT)
    assert (await agent.wait(proposal)).status == "accepted"
    assert await nvim.lua("return reply.applied") is False
    assert await nvim.lines() == ["typed", "one", "2"]


async def test_a_key_that_crosses_the_save_is_not_saved(nvim, agent, root):
    await nvim.open("a.txt", "one\n")
    proposal = await agent.propose("a.txt", "one", "1")
    await nvim.before_next("redline/save", "normal! otyped")
    await nvim.decide(ACCEPT)
    assert (await agent.wait(proposal)).saved == "no"
    assert (await nvim.lines(), (root / "a.txt").read_text()) == (["1", "typed"], "one\n")


@pytest.mark.parametrize(
    ("obstacle", "outcome"),
    [
        ("call setbufline('b.txt', 1, 'typed')", "stale_version"),
        ("call setbufvar('b.txt', '&modifiable', 0)", "pending"),
        ("call setbufvar('b.txt', '&readonly', 1)", "pending"),
        ("", "accepted"),
    ],
)
async def test_a_change_to_several_files_is_all_or_nothing(nvim, agent, root, obstacle, outcome):
    names = ["a.txt", "b.txt", "closed.txt"]
    (root / "closed.txt").write_text("old\n")
    await nvim.open("b.txt", "old\n")
    await nvim.open("a.txt", "old\n")
    proposal = await agent.propose_all(*[(name, "old", "new") for name in names])
    await until(nvim.virtual_lines)
    await nvim.before_next(APPLY, obstacle)
    await nvim.type(ACCEPT_ALL)
    if outcome == "pending":
        await nvim.blocked()
    assert (await agent.wait(proposal, 0 if outcome == "pending" else 10)).outcome == outcome
    expected = "new" if outcome == "accepted" else "old"
    assert await nvim.lines("a.txt") == [expected]
    assert [(root / name).read_text() for name in names] == [expected + "\n"] * 3


async def test_no_key_is_lost_while_edits_land(nvim, agent):
    await nvim.open("a.txt", "count = 0;\n\n")
    for count in range(15):
        proposal = await agent.propose("a.txt", f"= {count};", f"= {count + 1};")
        await until(lambda count=count: _shows(nvim, f"count = {count + 1};"))
        await nvim.type(f"gg{ACCEPT}GA")
        for key in "aé😀":
            await nvim.type(key)
        await nvim.type("<Esc>")
        assert (await agent.wait(proposal)).status == "accepted"
    assert await nvim.lines() == ["count = 15;", "aé😀" * 15]


async def _shows(nvim, line):
    return line in (await nvim.virtual_lines()).get(1, ())
