"""Real Claude Code against real VS Code, set up through the command that the extension installs."""

import asyncio

import pytest

from tests.harness.workbench import running_vscode
from tests.setup.project import put


@pytest.mark.parametrize("user", ["claude"], indirect=True)
async def test_unsaved_typing_a_stale_edit_and_a_rejection(user, root):
    file = put(root / "a.txt", "one\ntwo\n")
    async with running_vscode() as vscode, vscode.window(root) as window:
        user.own_env["REDLINE_HOME"] = str(vscode.profile.home)
        user.setup(command=vscode.launcher)
        await window.show("a.txt")
        await window.type("a.txt", "1 ")
        async with user.conversation() as model:
            assert "reviewed in Redline" in await model.own_edit("a.txt", "two", "2")

            read = await model.read("a.txt")
            assert read.unsaved == "yes"
            assert "1\t1 one" in read

            await window.type("a.txt", "2 ")
            stale = await model.edit("a.txt", "two", "TWO", version=read.version)
            assert stale.outcome == "stale_version"
            assert "+1 2 one" in stale

            def edit(new):
                proposing = model.edit("a.txt", "two", new, version=stale.version, wait_seconds=60)
                return asyncio.create_task(proposing)

            editing = edit("TWO")
            await window.pending(1)
            await window.run("Redline: Reject Proposal with a Reason")
            await window.answer("no shouting")
            rejected = await editing
            assert rejected.status == "rejected"
            assert "no shouting" in rejected
            await window.pending(0)

            editing = edit("deux")
            await window.pending(1)
            await window.lens("Accept").click()
            accepted = await editing
            assert (accepted.status, accepted.saved) == ("accepted", "no")
        await window.holds("a.txt", "1 2 one\ndeux\n")
    assert file.read_text() == "one\ntwo\n"
