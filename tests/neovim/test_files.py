"""Files as people have them, and changes made behind Neovim's back."""

import os

import pytest

from tests.harness import edit_cases
from tests.harness.waiting import until
from tests.neovim.editor import ACCEPT, ACCEPT_ALL, neovim, on_a_terminal, with_options


def utf16(text, order):
    return ("\ufeff" + text).encode(f"utf-16-{order}")


EDITS = {
    "CRLF": (b"a\r\nb\r\n", "a\nb", "a\nx\nB", b"a\r\nx\r\nB\r\n"),
    "CRLF, at the end": (b"a\r\n", "a\n", "a\nb\n", b"a\r\nb\r\n"),
    "mostly CRLF": (b"a\r\nb\nc\r\n", "c", "c\nd", b"a\r\nb\nc\r\nd\r\n"),
    "mixed, joining lines": (b"a\r\nb\nc\r\n", "a\nb", "ab", b"ab\nc\r\n"),
    "after a lone CR": (b"a\nb\rc\nd\n", "c\nd", "C\nD", b"a\nb\rC\nD\n"),
    "over a lone CR": (b"a\rb\rc\n", "b\nc", "bc", b"a\rbc\n"),
    "a lone CR before CRLF": (b"a\r\r\nb\r\n", "b", "B", b"a\r\r\nB\r\n"),
    "only CRs": (b"a\rb\r", "b\n", "b\nc\n", b"a\rb\rc\r"),
    "BOM": (b"\xef\xbb\xbfa\n", "a", "é", b"\xef\xbb\xbf\xc3\xa9\n"),
    "UTF-16LE": (utf16("😀a\r\n", "le"), "a", "é", utf16("😀é\r\n", "le")),
    "UTF-16BE": (utf16("😀a\n", "be"), "a", "é", utf16("😀é\n", "be")),
    "latin1": (b"caf\xe9 = 1\n", "1", "ü", b"caf\xe9 = \xfc\n"),
    "no final newline": (b"a\nb", "b", "B", b"a\nB"),
    "no final newline, edit above": (b"a\nb", "a", "A", b"A\nb"),
    "adding the final newline": (b"a", "a", "a\n", b"a\n"),
    "removing the final newline": (b"a\n", "a\n", "a", b"a"),
    "removing an unended last line": (b"a\nb", "b", "", b"a\n"),
    "appending lines": (b"a\n", "a\n", "a\nb\n\n", b"a\nb\n\n"),
    "appending an unended line": (b"a\n", "a\n", "a\nb", b"a\nb"),
    "removing everything": (b"a\nb\n", "a\nb\n", "", b""),
    "leaving a blank line": (b"a\n", "a", "", b"\n"),
    "filling a blank line": (b"\n", "\n", "a\n", b"a\n"),
}


@pytest.mark.parametrize(("before", "old", "new", "after"), EDITS.values(), ids=EDITS)
async def test_an_accept_ends_in_exactly_the_right_bytes(
    nvim, agent, root, before, old, new, after
):
    await nvim.open("a.txt", before)
    lines = await nvim.lines()
    assert (await agent.read("a.txt")).fields.get("unsaved") != "yes"
    proposal = await agent.propose("a.txt", old, new)
    await nvim.decide(ACCEPT)
    reply = await agent.wait(proposal)
    assert (reply.status, reply.saved) == ("accepted", "yes")
    assert (root / "a.txt").read_bytes() == after
    assert (await agent.read("a.txt")).version == reply.version
    assert await nvim.eval("[&modified, &fixendofline]") == [0, 1]
    await nvim.type("u")
    assert await nvim.lines() == lines


async def test_removing_the_only_odd_line_ending_is_saved(nvim, agent, root):
    await nvim.open("a.txt", b"a\r\nb\nc\n")
    proposal = await agent.propose("a.txt", "a\nb", "ab")
    await nvim.decide(ACCEPT)
    assert (await agent.wait(proposal)).saved == "yes"
    assert (root / "a.txt").read_bytes() == b"ab\nc\n"


@with_options(settings={"autoAccept": ["**"]})
@pytest.mark.parametrize("in_a_buffer", [True, False])
async def test_the_cases_that_every_reviewer_meets(nvim, agent, root, in_a_buffer):
    for case in edit_cases.CASES:
        path = edit_cases.create(case, root)
        if in_a_buffer:
            await nvim.open(str(path))
        # Neovim falls back to latin1, so the plugin refuses this file before any edit is sent.
        misread = in_a_buffer and case.get("encoding") == "cp932"
        await edit_cases.check(case | {"outcome": "not_text"} if misread else case, agent, path)


@pytest.mark.parametrize("content", ["a\n", "a", "\n"])
async def test_an_empty_file_is_filled(nvim, agent, root, content):
    await nvim.open("a.txt", "")
    proposal = await agent.write("a.txt", content, 0, version=await agent.version("a.txt"))
    await nvim.decide(ACCEPT)
    assert (await agent.wait(proposal.id)).saved == "yes"
    assert (root / "a.txt").read_text() == content


async def test_the_newline_that_a_write_adds_is_no_conflict(nvim, agent, root):
    await nvim.open("a.txt", "a")
    await nvim.type(":write<CR>Ab<Esc>")
    assert (root / "a.txt").read_text() == "a\n"
    assert "1\tab" in await agent.read("a.txt")


async def test_latin1_refuses_what_it_cannot_hold(nvim, agent):
    await nvim.open("a.txt", b"caf\xe9 = 1\n")
    assert (await agent.edit("a.txt", "1", "🚀")).outcome == "encoding"


async def test_shift_jis_is_refused_as_latin1_and_edited_once_it_is_named(nvim, agent, root):
    await nvim.open("a.txt", "表示 a\\b\n".encode("cp932"))
    refusal = await agent.read("a.txt")
    assert refusal.outcome == "not_text"
    assert "++enc" in refusal
    await nvim.command("edit ++enc=cp932")
    proposal = await agent.propose("a.txt", "\\", "/")
    await nvim.decide(ACCEPT)
    assert (await agent.wait(proposal)).saved == "yes"
    assert (root / "a.txt").read_bytes() == "表示 a/b\n".encode("cp932")


@pytest.mark.parametrize("how", ["++enc=utf-8 ++bad=keep", "++bin", "++ff=mac"])
async def test_a_buffer_that_cannot_be_mirrored_is_refused(nvim, agent, how):
    await nvim.open("a.txt", b"caf\xe9\r")
    await nvim.command(f"edit {how}")
    assert (await agent.read("a.txt")).outcome == "not_text"
    await nvim.command("bdelete")
    assert (await agent.read("a.txt")).status == "ok"


async def test_typing_in_a_buffer_opened_through_a_link_is_seen(nvim, agent, root):
    (root / "a.txt").write_text("one\n")
    (root / "link.txt").symlink_to("a.txt")
    await nvim.open("link.txt")
    await nvim.type("A typed<Esc>")
    assert "one typed" in await agent.read("a.txt")


async def test_a_renamed_buffer_no_longer_stands_for_its_old_file(nvim, agent):
    await nvim.open("a.txt", "one\n")
    await nvim.type(":saveas b.txt<CR>A typed<Esc>")
    assert "typed" not in await agent.read("a.txt")
    assert "one typed" in await agent.read("b.txt")


async def test_a_file_with_no_buffer_is_loaded_only_by_going_to_its_hunk(nvim, agent, root):
    (root / "a.txt").write_text("one\n")
    proposal = await agent.propose("a.txt", "one", "1")
    assert await nvim.eval("bufexists('a.txt')") == 0
    await nvim.decide(ACCEPT)
    assert (await agent.wait(proposal)).saved == "yes"
    assert (await nvim.lines(), (root / "a.txt").read_text()) == (["1"], "1\n")


@on_a_terminal
async def test_a_new_file_is_shown_then_created(nvim, agent, root):
    proposal = await agent.write("new/a.txt", "one\ntwo\n", 0)
    await nvim.type("]r")
    assert list((await until(nvim.virtual_lines)).values()) == [
        ["NEW FILE new/a.txt", "one", "two", "└ tester"]
    ]
    assert not (root / "new").exists()
    await nvim.type(ACCEPT)
    assert (await agent.wait(proposal.id)).status == "accepted"
    assert (root / "new/a.txt").read_text() == "one\ntwo\n"
    assert (await nvim.mode(), await nvim.lines()) == ("n", ["one", "two"])
    assert await nvim.eval("&swapfile") == 1


@on_a_terminal
async def test_a_swap_file_stops_neither_a_read_nor_an_accept(nvim, agent, root):
    await nvim.command(f"set directory={root} | autocmd! nvim.swapfile")
    await nvim.open("a.txt", "old\n")
    async with neovim(root) as other:
        await other.command(f"set directory={root}")
        await other.open("b.txt", "old\n")
        assert list(root.glob("*b.txt.swp"))
        proposal = await agent.propose_all(("a.txt", "old", "new"), ("b.txt", "old", "new"))
        await until(nvim.virtual_lines)
        await nvim.type(ACCEPT_ALL)
        assert (await agent.wait(proposal)).status == "accepted"
    assert (await nvim.mode(), (root / "b.txt").read_text()) == ("n", "new\n")


@on_a_terminal
@pytest.mark.parametrize("keeps_time", [False, True])
@pytest.mark.parametrize("hidden", [False, True])
async def test_a_clean_buffer_follows_a_shell_write(nvim, agent, root, keeps_time, hidden):
    await nvim.command("set noautoread")
    await nvim.open("a.txt", "one\ntwo\n")
    await agent.read("a.txt")
    await nvim.type(":enew<CR>i" if hidden else "Gli")
    cursor, before = await nvim.eval("getcurpos()"), (root / "a.txt").stat()
    (root / "a.txt").write_text("ONE\ntwo\n")
    if keeps_time:
        os.utime(root / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "1\tONE" in await agent.read("a.txt")
    assert await nvim.lines("a.txt") == ["ONE", "two"]
    assert (await nvim.mode(), await nvim.eval("getcurpos()")) == ("i", cursor)
    await nvim.command("set autoread")
    assert await nvim.eval("getbufvar('a.txt', '&autoread')") == 1


@on_a_terminal
async def test_a_shell_write_under_unsaved_typing_is_a_conflict(nvim, agent, root):
    await nvim.open("a.txt", "one\n")
    await agent.read("a.txt")  # The server notes the disk's state when it hears of the buffer.
    await nvim.type("A typed<Esc>")
    (root / "a.txt").write_text("shell\n")
    assert (await agent.read("a.txt")).outcome == "disk_conflict"
    assert "a.txt changed on disk" in await nvim.messages()
    assert (await nvim.lines(), (root / "a.txt").read_text()) == (["one typed"], "shell\n")
    await nvim.type(":edit!<CR>")
    assert "1\tshell" in await agent.read("a.txt")


@on_a_terminal
async def test_a_touched_file_is_saved_without_a_prompt(nvim, agent, root):
    await nvim.open("a.txt", "one\n")
    proposal = await agent.propose("a.txt", "one", "1")
    os.utime(root / "a.txt", (1e9, 1e9))
    await nvim.decide(ACCEPT)
    assert (await agent.wait(proposal)).saved == "yes"
    assert (await nvim.mode(), (root / "a.txt").read_text()) == ("n", "1\n")


async def test_the_agent_hears_what_a_save_action_changed(nvim, agent, root):
    await nvim.open("a.txt", "one\n")
    await nvim.command("autocmd BufWritePre * call append('$', 'formatted')")
    proposal = await agent.propose("a.txt", "one", "1")
    await nvim.decide(ACCEPT)
    assert "+formatted" in await agent.wait(proposal)
    assert (root / "a.txt").read_text() == "1\nformatted\n"
