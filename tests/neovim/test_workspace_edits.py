"""The plugin's handler for `workspace/applyEdit`, given edits that meet an obstacle."""

import tempfile
from pathlib import Path

import pytest

from tests.neovim.editor import APPLY, on_a_terminal

_HANDLE = """
local method, params = ...
local client = vim.lsp.get_clients({ name = "redline" })[1]
return client.handlers[method](nil, params, { client_id = client.id })
"""


async def insertion(nvim, name):
    state = await nvim.lua(_HANDLE, "redline/open", {"uri": (nvim.root / name).as_uri()})
    start = {"line": 0, "character": 0}
    edit = {"range": {"start": start, "end": start}, "newText": "EDIT "}
    return {"textDocument": {"uri": state["uri"], "version": state["version"]}, "edits": [edit]}


def rename(old, new):
    return {"kind": "rename", "oldUri": old.as_uri(), "newUri": new.as_uri()}


def delete(path):
    return {"kind": "delete", "uri": path.as_uri()}


async def applies(nvim, *changes):
    return (await nvim.lua(_HANDLE, APPLY, {"edit": {"documentChanges": changes}}))["applied"]


def tree(root):
    return {
        str(path.relative_to(root)): (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in root.rglob("*")
    }


@pytest.mark.parametrize(
    "obstacle",
    [
        pytest.param("", id="none"),
        pytest.param("call writefile(['theirs'], 'to/d.txt')", id="the target exists"),
        pytest.param("call system('ln -s nowhere to/d.txt')", id="the target is a broken link"),
        pytest.param("call delete('to', 'd') | call writefile([], 'to')", id="no folder fits"),
        pytest.param("edit to/d.txt | normal! ityped", id="an unsaved buffer has the name"),
        pytest.param("call setbufline('c.txt', 1, 'more')", id="typing in the last file"),
        pytest.param("call setbufline('b.txt', 1, 'more')", id="typing in the deleted file"),
    ],
)
async def test_edits_moves_and_deletions_are_all_or_nothing(nvim, root, obstacle):
    names = ["a.txt", "b.txt", "c.txt"]
    for name in names:
        await nvim.open(name, b"\xef\xbb\xbfold\r\n")
        await nvim.type("A typed<Esc>")
        (root / name).chmod(0o771)
    (root / "to").mkdir()
    changes = [
        await insertion(nvim, "a.txt"),
        await insertion(nvim, "b.txt") | {"edits": []},
        await insertion(nvim, "c.txt"),
        rename(root / "a.txt", root / "new/deep/a.txt"),
        delete(root / "b.txt"),
        rename(root / "c.txt", root / "to/d.txt"),
    ]
    await nvim.command(obstacle)

    async def state():

        return tree(root), [await nvim.lines(name) for name in names]

    before = await state()
    assert await applies(nvim, *changes) == (not obstacle)
    if obstacle:
        assert await state() == before
    else:
        assert sorted(tree(root)) == ["new", "new/deep", "new/deep/a.txt", "to", "to/d.txt"]
        assert await nvim.lines("to/d.txt") == ["EDIT old typed"]


@on_a_terminal
async def test_a_move_to_another_disk_keeps_the_mode_and_raises_no_prompt(nvim, root):
    if not Path("/dev/shm").is_dir() or Path("/dev/shm").stat().st_dev == root.stat().st_dev:
        pytest.skip("There is no second file system.")
    (root / "a.sh").write_text("old\n")
    (root / "a.sh").chmod(0o750)
    await nvim.open("a.sh")
    await nvim.type("A typed<Esc>")
    before = tree(root)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        assert await applies(nvim, rename(root / "a.sh", Path(other, "a.sh")))
        assert (tree(root), tree(Path(other))) == ({}, before)
        await nvim.type(":silent write<CR>")
        assert (await nvim.mode(), Path(other, "a.sh").read_text()) == ("n", "old typed\n")


async def test_a_moved_buffer_takes_the_windows_of_an_empty_one_with_its_new_name(nvim, root):
    await nvim.open("a.txt", "old\n")
    await nvim.command("split b.txt")
    assert await applies(nvim, rename(root / "a.txt", root / "b.txt"))
    assert await nvim.eval("tabpagebuflist()") == [await nvim.eval("bufnr('b.txt')")] * 2
    assert await nvim.lines() == ["old"]


async def test_a_moved_buffer_gets_the_file_type_of_its_new_name(nvim, root):
    await nvim.open("a.js", "old\n")
    assert await applies(nvim, rename(root / "a.js", root / "a %|$b.ts"))
    assert await nvim.eval("[&filetype, bufname()]") == ["typescript", "a %|$b.ts"]


async def test_another_language_server_hears_the_new_name(nvim, root):
    await nvim.open("a.txt", "old\n")
    await nvim.lua(
        """
        _G.heard = {}
        local rpc = { is_closing = function() end, terminate = function() end }
        function rpc.request(_, _, reply)
          reply(nil, { capabilities = { textDocumentSync = { openClose = true, change = 1 } } })
          return true, 1
        end
        function rpc.notify(method, params)
          local uri = vim.tbl_get(params or {}, "textDocument", "uri")
          heard[#heard + 1] = uri and vim.fs.basename(method) .. " " .. vim.fs.basename(uri)
          return true
        end
        vim.lsp.start({ name = "other", cmd = function() return rpc end })
        """
    )
    assert await applies(nvim, rename(root / "a.txt", root / "b.txt"))
    assert await nvim.lua("return heard") == ["didOpen a.txt", "didClose a.txt", "didOpen b.txt"]


async def test_nothing_is_half_moved_while_the_command_line_window_is_open(nvim, root):
    await nvim.open("a.txt", "old\n")
    await nvim.type("q:")
    assert not await applies(nvim, rename(root / "a.txt", root / "b.txt"))
    await nvim.type(":quit<CR>")
    assert (list(tree(root)), await nvim.eval("bufname()")) == (["a.txt"], "a.txt")


async def test_an_autocommand_that_fails_does_not_stop_a_set_halfway(nvim, root):
    for name in ("a.txt", "b.txt"):
        await nvim.open(name, "old\n")
    await nvim.command("autocmd BufFilePre,BufFilePost,BufWipeout * call NoSuchFunction()")
    assert await applies(nvim, rename(root / "a.txt", root / "c.txt"), delete(root / "b.txt"))
    assert (list(tree(root)), await nvim.lines("c.txt")) == (["c.txt"], ["old"])
    assert await nvim.eval("bufexists('a.txt') + bufexists('b.txt')") == 0
    await nvim.command("let v:errmsg = ''")
