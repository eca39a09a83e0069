"""Real files, the disk and faults."""

import os
import subprocess

import pytest
from playwright.async_api import expect

from tests.harness import edit_cases
from tests.harness.waiting import until

TEXT = "top\nlimit = 10\n"
AUTO = {"redline.autoAccept": ["**"]}


@pytest.mark.parametrize("shown", [False, True], ids=["without a tab", "in a tab"])
async def test_files_as_people_have_them(start, root, subtests, shown):
    paths = [edit_cases.create(case, root) for case in edit_cases.CASES]
    window, agent = await start(
        {}, AUTO | {"editor.unusualLineTerminators": "off"} if shown else AUTO
    )
    for case, path in zip(edit_cases.CASES, paths, strict=True):
        with subtests.test(case["name"]):
            if shown and case["outcome"] != "not_text":
                await window.show(str(path))
            await edit_cases.check(case, agent, path)
            if case["outcome"] == "accepted":
                buffer, _, dirty = await window.state(str(path))
                assert (case["new_string"].split("\n")[-1] in buffer, dirty) == (True, False)
    assert shown or await window.tabs() == []


async def test_gbk_with_the_encoding_setting(start, root):
    _, agent = await start({"f": "# 你好\n".encode("gbk")}, AUTO | {"files.encoding": "gbk"})
    assert "你好" in await agent.read("f")
    assert (await agent.edit("f", "你好", "🚀")).outcome == "encoding"
    assert (await agent.edit("f", "你好", "再见")).saved == "yes"
    assert (root / "f").read_bytes() == "# 再见\n".encode("gbk")


@pytest.mark.parametrize("watched", [True, False])
async def test_a_same_size_shell_write_is_never_overwritten(start, root, watched):
    def write(name, text):
        before = (root / name).stat()
        (root / name).write_text(text)
        os.utime(root / name, ns=(before.st_atime_ns, before.st_mtime_ns))

    settings = {"files.watcherExclude": {"**/src/**": not watched}}
    window, agent = await start({"src/f": TEXT, "src/tabless": TEXT}, settings)
    for name in "src/f", "src/tabless":
        await agent.read(name)
        write(name, "TOP\nlimit = 10\n")
        assert "1\tTOP" in await agent.read(name)
    assert await window.tabs() == ["f"]
    proposal = await agent.propose("src/f", "10", "20")
    await window.sees_added("20")
    write("src/f", "tip\nlimit = 10\n")
    await window.keyboard.press("Alt+y")
    assert "+tip" in await agent.wait(proposal)
    assert (root / "src/f").read_text() == "tip\nlimit = 20\n"


async def test_a_conflict_offers_compare_and_revert(start, root):
    window, agent = await start({"f": TEXT})
    await window.type("f", "typed ")
    subprocess.run("echo shell >> f", shell=True, cwd=root, check=True)
    assert (await agent.read("f")).outcome == "disk_conflict"
    await window.type("f", "on ")
    await expect(window.toasts.get_by_role("button", name="Compare")).to_be_visible()
    await window.toasts.get_by_role("button", name="Revert").click()
    await window.holds("f", TEXT + "shell\n")
    assert "3\tshell" in await agent.read("f")


async def test_saving_and_typing_on_is_no_conflict(start):
    window, agent = await start({"f": TEXT})
    for _ in range(5):
        await window.keyboard.type("a")
        await window.keyboard.press("Control+s")
        await window.type("f", "b")
        assert (await agent.read("f")).status == "ok"


async def test_format_on_save_reaches_the_agent(start, root):
    window, agent = await start({"a.json": '{"a":1}'}, AUTO | {"editor.formatOnSave": True})
    await expect(window.status).to_contain_text("JSON")
    await window.js(
        "while (!(await vscode.commands.executeCommand('vscode.executeFormatDocumentProvider',"
        "uri('a.json'), {tabSize: 4})));"
    )
    answer = await agent.edit("a.json", "1", "2")
    assert '+    "a": 2' in answer
    assert (answer.version, (root / "a.json").read_text()) == (
        await agent.version("a.json"),
        '{\n    "a": 2\n}',
    )


async def test_closed_deleted_and_renamed_while_pending(start, root):
    window, agent = await start(dict.fromkeys(["closed", "deleted", "renamed"], TEXT))
    closed, *gone = [
        await agent.propose(name, "10", "20") for name in ("closed", "deleted", "renamed")
    ]
    await window.run("View: Close All Editors")
    await window.pending(3)
    (root / "deleted").unlink()
    (root / "renamed").rename(root / "other")
    await window.run("Redline: Accept All Proposals")
    assert [(await agent.wait(each)).outcome for each in (closed, *gone)] == [
        "accepted",
        "file_not_found",
        "file_not_found",
    ]
    assert {p.name: p.read_text() for p in root.iterdir()} == {
        "closed": "top\nlimit = 20\n",
        "other": TEXT,
    }


async def test_a_link_and_its_target_are_one_document(start, root):
    (root / "link").symlink_to("target")
    window, agent = await start({"other": "", "target": TEXT})
    await agent.read("target")
    await window.show("link")
    await window.type("link", "typed ")
    proposal = await agent.propose("target", "typed", "edited")
    await window.lens("Accept").click()
    assert (await agent.wait(proposal)).status == "accepted"
    assert await window.text("link") == "edited " + TEXT


async def test_what_the_editor_will_not_change_is_refused(start):
    notebook = '{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}'
    window, agent = await start(
        {"f": TEXT, "n.ipynb": notebook}, AUTO | {"files.readonlyInclude": {"f": True}}
    )
    assert (await agent.edit("f", "10", "20")).outcome == "read_only"
    assert await window.text("f") == TEXT
    await window.js("await vscode.workspace.openNotebookDocument(uri('n.ipynb'))")
    assert (await agent.read("n.ipynb")).outcome == "not_text"


async def test_a_window_reload_keeps_outcomes_and_versions(start, root):
    window, agent = await start({"f": TEXT})
    decided = await agent.propose("f", "10", "20")
    await window.lens("Accept").click()
    before = await agent.wait(decided)
    undecided = await agent.propose("f", "top", "up")
    await window.reload()
    assert await agent.wait(decided) == before
    assert (await agent.wait(undecided)).status == "withdrawn"
    again = await agent.propose("f", "top", "up", version=before.version)
    await window.lens("Accept").click()
    assert ((await agent.wait(again)).status, (root / "f").read_text()) == (
        "accepted",
        "up\nlimit = 20\n",
    )


async def test_a_killed_server_comes_back_with_the_unsaved_text(start):
    window, agent = await start({"f": TEXT})
    await window.type("f", "typed ")
    proposal = await agent.propose("f", "10", "20")
    await window.pending(1)
    (dead := window.reviewer()).kill()
    await window.pending(0)
    await until(lambda: window.reviewer() not in (None, dead))
    assert (await agent.wait(proposal)).status == "withdrawn"
    assert "1\ttyped top\n2\tlimit = 10" in await agent.read("f")
