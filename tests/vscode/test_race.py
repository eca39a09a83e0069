"""Edits that are accepted automatically while the developer types without a pause."""

import asyncio
import contextlib
import os
import re

import pytest

from tests.harness.agent import mcp_agent
from tests.harness.workbench import running_vscode

EDITS = 300
START = "<top 0>\n<end 0>\n"
pytestmark = pytest.mark.timeout(400)
SETTINGS = {
    "redline.autoAccept": ["f"],
    "editor.quickSuggestions": {"other": "off"},
    "editor.minimap.enabled": False,
}


async def race(window, agent):
    """The agent moves the line that is being typed in, and edits the rest of that line."""
    await window.show("f", 1)
    typed, done = [], asyncio.Event()

    async def type_on():
        while not done.is_set():
            typed.append("abcdefghijklmnopqrstuvwxyz\n"[len(typed) % 27])
            await window.keyboard.type(typed[-1], delay=35)

    typing = asyncio.create_task(type_on())
    accepted, automatic, version = 0, 0, None
    while automatic < EDITS:
        at = {"version": version or await agent.version("f")}
        top = f"<top {accepted}>", f"<{accepted}>\n<top {accepted + 1}>"
        end = f"<end {accepted}>", f"<end {accepted + 1}>"
        answer = await agent.multi_edit(("f", *top, at), ("f", *end, at), wait_seconds=3)
        automatic += answer.status == "accepted"
        while answer.status == "pending":  # On a busy machine, every try may meet a keystroke.
            await window.js("await vscode.commands.executeCommand('redline.acceptEverything')")
            answer = await agent.wait(answer.id, 1)
        if answer.outcome not in ("accepted", "stale_version"):
            break
        accepted += answer.status == "accepted"
        version = answer.fields.get("version")
    done.set()
    await typing
    history = "".join(f"<{n}>\n" for n in range(accepted))
    expected = f"{history}<top {accepted}>\n{''.join(typed)}<end {accepted}>\n"
    return expected, automatic


async def test_nothing_is_lost_or_misplaced(start):
    window, agent = await start({"f": START}, SETTINGS)
    expected, accepted = await race(window, agent)
    await window.holds("f", expected)
    assert accepted == EDITS


@pytest.mark.skipif("RACE_CONTROL" not in os.environ, reason="needs luck; set RACE_CONTROL=1")
async def test_the_race_is_lost_without_the_annotations(root, monkeypatch):
    """Shows that the test above can fail. If this one does, VS Code may have been fixed."""

    def remove_annotations(profile):
        [client] = profile.folder.glob("extensions/*/bundled/lib/redline/lsp/client.py")
        source, count = re.subn(r"if self\._annotates else", "if False else", client.read_text())
        assert count == 1
        client.write_text(source)

    async with contextlib.AsyncExitStack() as stack:
        vscode = await stack.enter_async_context(running_vscode(remove_annotations))
        monkeypatch.setitem(os.environ, "REDLINE_HOME", str(vscode.profile.home))
        (root / "f").write_text(START)
        window = await stack.enter_async_context(vscode.window(root, SETTINGS))
        agent = await stack.enter_async_context(mcp_agent(root))
        await race(window, agent)
        assert not re.search(r"<top (\d+)>\n[a-z\n]*<end \1>\n$", await window.text("f"))
