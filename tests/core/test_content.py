"""An edit may not leave a file that Redline, or the file's own program, can no longer open."""

import json

import pytest

IMAGE = "iVBORw0K" * 2000
CELL = {"cell_type": "code", "source": ["x = 1\n"], "outputs": [{"data": {"image/png": IMAGE}}]}
NOTEBOOK = json.dumps({"cells": [CELL], "nbformat": 4}, indent=1)


async def test_a_nul_is_refused_with_its_escape(agent, file):
    path = file("a\n" + "b\n" * 9000 + "c\n")
    edits = agent.edit("f", "a", "a\0"), agent.edit("f", "c", "\0"), agent.write("n", "\0")
    for answer in [await edit for edit in edits]:
        assert (answer.outcome, r"\x00" in answer) == ("not_text", True)
    assert b"\0" not in path.read_bytes()


@pytest.mark.parametrize(
    ("old", "new"), [("x = 1", 'x = "1"'), ("x = 1", "x = 1\ny = 2"), ('"cell_type"', '"kind"')]
)
async def test_an_edit_that_would_break_a_notebook_is_refused(agent, file, old, new):
    path = file(NOTEBOOK, "n.ipynb")
    answer = await agent.edit("n.ipynb", old, new)
    assert (answer.outcome, path.read_text()) == ("not_text", NOTEBOOK)
    assert (await agent.edit("n.ipynb", "x = 1", r"x = \"1\"")).status == "accepted"


async def test_hunks_that_break_a_notebook_when_taken_apart_are_held_back(agent, file, manual):
    path = file(NOTEBOOK, "n.ipynb")
    edits = ('"outputs": [', '"outputs": [['), ("\n   ]\n  }", "\n   ]]\n  }")
    proposal = await agent.propose_all(*(("n.ipynb", *edit) for edit in edits))
    assert not await manual.accept(proposal, 1)
    assert (path.read_text(), "valid notebook" in manual.told[0]) == (NOTEBOOK, True)
    assert await manual.accept(proposal)


async def test_read_leaves_out_a_notebooks_images_which_a_write_cannot_lose(agent, file):
    file(NOTEBOOK, "n.ipynb")
    answer = await agent.read("n.ipynb")
    assert (len(answer) < 1000, answer.lines) == (True, "1-18/18")
    shown = "\n".join(line.split("\t", 1)[1] for line in answer.splitlines()[1:-1])
    assert (await agent.write("n.ipynb", shown, version=answer.version)).outcome == "not_text"
