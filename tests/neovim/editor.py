"""Starts a real Neovim, and drives it by typed keys and Lua."""

import asyncio
import contextlib
import json
import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pexpect
import psutil
import pytest

from tests.harness.programs import REDLINE, require
from tests.harness.waiting import until
from tests.protocol.schema import schemas

DRIVER = Path(__file__).with_name("driver.lua")
GUARD = Path(__file__).with_name("guard.lua")
APPLY = "workspace/applyEdit"
ACCEPT, REJECT, ACCEPT_ALL, REJECT_ALL = r"\ra", r"\rr", r"\rA", r"\rR"

_MARKS = """
local namespace = vim.api.nvim_create_namespace("redline")
return vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, { details = true })
"""

_SCREEN = """
vim.cmd.redraw()
local cells = {}
for row = 1, vim.o.lines do
  for column = 1, vim.o.columns do
    table.insert(cells, vim.fn.screenstring(row, column))
  end
  table.insert(cells, "\\n")
end
return (table.concat(cells):gsub(" +\\n", "\\n"))
"""

_SETTLE = """
local nothing = { command = "redline.reject", arguments = { "none" } }
assert(vim.lsp.get_clients()[1]:request_sync("workspace/executeCommand", nothing, 15000))
"""

# The server's edit is on its way when the key is typed, so no message can warn the server.
_BEFORE_NEXT = """
local method, command = ...
local handlers = vim.lsp.get_clients({ name = "redline" })[1].handlers
local own = handlers[method]
handlers[method] = function(...)
  handlers[method] = own
  vim.cmd(command)
  _G.reply = (own or vim.lsp.handlers[method])(...)
  return _G.reply
end
"""


def with_options(**options):
    """Sets up the `nvim` fixture's plugin with these."""
    return pytest.mark.parametrize("nvim", [options], indirect=True, ids=["-".join(options)])


on_a_terminal = with_options(terminal=True)


@cache
def plugin_path():
    return subprocess.check_output([REDLINE, "nvim"], text=True).strip()


class Neovim:
    def __init__(self, root, reader, writer):
        self.root, self.has_quit = root, False
        self._reader, self._writer = reader, writer

    async def _send(self, **message):
        self._writer.write(json.dumps(message).encode() + b"\n")
        answer = json.loads(await asyncio.wait_for(self._reader.readline(), 20))
        assert answer["ok"], answer["value"]
        return answer["value"]

    async def lua(self, code, *arguments):
        return await self._send(lua=code, arguments=arguments)

    async def eval(self, expression):
        return await self.lua("return vim.fn.eval(...)", expression)

    async def command(self, command):
        await self.lua("vim.cmd(...)", command)

    async def type(self, keys):
        await self._send(keys=keys)

    async def mode(self):
        """Ends in "!" while Neovim waits for the answer to a prompt."""
        state = await self._send(mode=True)
        return state["mode"] + "!" * state["blocking"]

    async def open(self, name, data=None):
        if data is not None:
            (self.root / name).write_bytes(data.encode() if isinstance(data, str) else data)
        await self.lua("vim.cmd('silent edit ' .. vim.fn.fnameescape(...))", name)

    async def lines(self, name="%"):
        return await self.lua("return vim.fn.getbufline(..., 1, '$')", name)

    async def messages(self):
        return await self.eval("execute('messages')")

    async def removed(self):
        """The numbers of the lines that are drawn as going."""
        marks = await self.lua(_MARKS)
        return [
            row + 1
            for _, first, _, mark in marks
            if mark.get("hl_group") == "RedlineRemoved"
            for row in range(first, mark["end_row"])
        ]

    async def screen(self):
        return await self.lua(_SCREEN)

    async def shows(self, text):
        """Waits until the text is on the screen."""

        async def shown():
            return text in await self.screen()

        await until(shown)

    async def unknown_fields(self):
        return await self.lua("return vim.tbl_keys(unknown_fields)")

    async def server(self):
        """The process that this Neovim has started."""
        [child] = psutil.Process(await self.eval("getpid()")).children()
        return child

    async def virtual_lines(self):
        """By the number of the line that they are under."""
        return {
            row + 1 - mark["virt_lines_above"]: [
                "".join(chunk[0] for chunk in line).rstrip() for line in mark["virt_lines"]
            ]
            for _, row, _, mark in await self.lua(_MARKS)
            if "virt_lines" in mark
        }

    async def drawn_as(self, expected):
        async def same():
            return await self.virtual_lines() == expected

        await until(same)

    async def blocked(self):
        """Waits for a warning to be drawn, and returns it."""

        async def warning():
            drawn = [mark.get("virt_lines", []) for *_, mark in await self.lua(_MARKS)]
            chunks = [chunk for lines in drawn for line in lines for chunk in line]
            return "".join(chunk[0] for chunk in chunks if chunk[1:] == ["RedlineWarning"])

        return await until(warning)

    async def settle(self):
        """Returns once the server has handled all that was sent, and Neovim its answers."""
        await self.lua(_SETTLE)

    async def quit(self):
        """Discards unsaved changes, and waits for the server to end too."""
        await self.check()
        server, self.has_quit = await self.server(), True
        await self.lua("vim.schedule(function() vim.cmd('qall!') end)")
        await until(lambda: _has_ended(server))

    async def check(self):
        assert await self.unknown_fields() == [], "protocol.ts lacks what the plugin read"
        assert await self.eval("v:errmsg") == ""
        assert "stack traceback" not in await self.messages()

    async def decide(self, keys):
        """Goes to the next hunk, waits to see it, and presses the keys."""
        await self.type("]r")
        await until(lambda: self.lua("return not next(vim.lsp.get_clients()[1].requests)"))
        await until(self.virtual_lines)
        await self.type(keys)

    async def before_next(self, method, command):
        """Runs an Ex command just before Neovim handles the server's next such request."""
        await self.lua(_BEFORE_NEXT, method, command)

    async def start_plugin(self, **options):
        options = {"cmd": [REDLINE, "lsp"], **options}
        await self.lua(
            "local path, options = ...; _G.redline = _G.redline or dofile(path)\n"
            "redline.setup(options)",
            plugin_path(),
            options,
        )

    async def attach_stock_client(self):
        await self.lua(
            "local root = vim.fn.getcwd()\n"
            "vim.lsp.start({ name = 'redline', cmd = { ..., 'lsp' }, root_dir = root })",
            REDLINE,
        )
        await until(lambda: self.lua("return #vim.lsp.get_clients({ bufnr = 0 }) > 0"))


def _has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def propose_operations(agent, *operations):
    """Each is a file's name and the rest of its entry in `multi_edit`."""
    reply = await agent.change(*operations, wait_seconds=0)
    assert reply.status == "pending", reply
    return reply.id


async def served(agent):
    async def answers():
        return (await agent.read("no such file")).outcome != "no_editor"

    await until(answers)


@contextlib.asynccontextmanager
async def neovim(root, *, terminal=False):
    """Headless, Neovim shows no hit-enter prompt; on a terminal it does."""
    program = require("nvim")
    with tempfile.TemporaryDirectory(prefix="nv-", ignore_cleanup_errors=True) as home:
        connected, socket = asyncio.Future(), f"{home}/driver"
        listener = await asyncio.start_unix_server(
            lambda *streams: connected.set_result(streams), socket, limit=2**26
        )
        folders = {f"XDG_{kind}_HOME": home for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
        child = pexpect.spawn(
            program,
            ["--clean", *["--headless"] * (not terminal), "-S", str(DRIVER)],
            cwd=root,
            env=os.environ | folders | {"DRIVER_SOCKET": socket, "TERM": "xterm-256color"},
        )
        child.ptyproc.delayafterclose = 0.01

        def drain():
            with contextlib.suppress(OSError):
                os.read(child.child_fd, 2**16)

        asyncio.get_running_loop().add_reader(child.child_fd, drain)
        try:
            reader, writer = await asyncio.wait_for(connected, 20)
            with contextlib.closing(writer):
                nvim = Neovim(root, reader, writer)
                await nvim.lua(GUARD.read_text(), schemas())
                yield nvim
                if not nvim.has_quit:
                    await nvim.check()
        finally:
            asyncio.get_running_loop().remove_reader(child.child_fd)
            listener.close()
            child.close(force=True)
