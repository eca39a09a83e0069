"""A revert restores the very bytes, in the place that was changed, or refuses."""

import contextlib
from dataclasses import replace

import pytest

from redline.review.reply import Refusal
from tests.harness.trees import tree

TWINS = "def a():\n    return False\n\ndef b():\n    return True\n"


@pytest.fixture(params=["same reviewer", "after a restart"])
def revert(request, reviewer, start):
    async def run(proposal_id):
        nonlocal reviewer
        if request.param == "after a restart":
            await reviewer.host.stop()
            reviewer = await start(**vars(reviewer.rules.settings))
        return await reviewer.revert(proposal_id)

    return run


@pytest.mark.parametrize(
    ("content", "old", "new"),
    [
        (b"a\r\nb\r\n", "a\nb\n", ""),
        (b'x,"two\nlines"\r\ny,1\r\nz,2\r\n', '"two\nlines"', "one"),
        (b"a\rb\nc\r\nd", "a\nb\nc\nd", "all"),
        (b"\xef\xbb\xbfa\n", "a\n", ""),
        ("\ufeffa\r\nb".encode("utf-16-le"), "b", "b\nc"),
        (b"caf\xe9\nx = 1\n", "x = 1\n", ""),
    ],
)
async def test_the_bytes_come_back(agent, file, revert, content, old, new):
    path = file(content)
    await revert((await agent.edit("f", old, new)).id)
    assert path.read_bytes() == content


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbfa\r\nb\n", b"caf\xe9"])
async def test_a_deleted_file_comes_back(agent, file, revert, content):
    file(content, "d/f").chmod(0o755)
    before = tree(agent.root, modes=True)
    proposal = (await agent.change(("d/f", {"delete": True}))).id
    (agent.root / "d").rmdir()
    await revert(proposal)
    assert tree(agent.root, modes=True) == before


async def test_a_files_own_spelling_of_a_character_comes_back(agent, file, reviewer, revert):
    reviewer.rules.settings = replace(reviewer.rules.settings, encoding="shift_jis")
    path = file(b"\x87\x90 a\n")
    await revert((await agent.edit("f", "\u2252", "~")).id)
    assert path.read_bytes() == b"\x87\x90 a\n"


async def test_only_the_folders_made_for_a_file_go_with_it(agent, revert):
    (agent.root / "kept").mkdir()
    await revert((await agent.write("kept/new/deep/f", "a\n")).id)
    assert tree(agent.root) == {"kept": None}


@pytest.mark.parametrize(
    "later",
    [
        "def a():\n    return None\n\ndef b():\n    return True\n",
        "def a():\n    return True or x\n\ndef b():\n    return True\n",
        "def b():\n    return True\n",
        "def b():\n    return True\n\ndef a():\n    return None\n",
        "def a():\n    return None\ndef c():\n    return True\n\ndef b():\n    return True\n",
        "def a():\n    return True\n",  # Either line may be the one that is left.
        "def a():\n    return True\n    return True\n\ndef b():\n    return True\n",
    ],
)
async def test_a_line_that_changed_since_is_never_sought_elsewhere(agent, file, revert, later):
    path = file(TWINS)
    proposal = (await agent.edit("f", "return False", "return True")).id
    file(later)
    with pytest.raises(Refusal, match="could erase later work"):
        await revert(proposal)
    assert path.read_text() == later


async def test_later_work_elsewhere_is_kept(agent, file, revert):
    path = file(TWINS)
    proposal = (await agent.edit("f", "return False", "return True")).id
    file("def c():\n    return True\n\n" + path.read_text() + "end\n")
    await revert(proposal)
    assert path.read_text() == "def c():\n    return True\n\n" + TWINS + "end\n"


async def test_new_line_endings_are_later_work_too(agent, file, revert):
    path = file(b"a\r\nb\r\nc\r\n")
    proposal = (await agent.edit("f", "b\n", "")).id
    file(b"a\nc\n")
    await revert(proposal)
    assert path.read_bytes() == b"a\nb\nc\n"


@pytest.mark.parametrize("text", ["a\nb\nc\n", "a\nb\nb\nb\nc\n"])
async def test_a_second_revert_is_refused_until_the_first_is_reverted(agent, file, revert, text):
    path = file(text)
    proposal = (await agent.edit("f", "a\nb\n", "a\n")).id
    inverse = await revert(proposal)
    with pytest.raises(Refusal, match=f"already reverted, by {inverse}"):
        await revert(proposal)
    assert path.read_text() == text
    await revert(inverse)
    await revert(proposal)
    assert path.read_text() == text


@pytest.mark.parametrize(
    ("entry", "later"),
    [
        (("new", {"content": "a\n"}), "new"),
        (("f", {"delete": True}), "f"),
        (("f", {"move_to": "g"}), "f"),
    ],
)
async def test_a_file_with_later_work_is_not_removed_or_overwritten(
    agent, file, revert, entry, later
):
    file("a\n")
    proposal = (await agent.change(entry)).id
    file("later\n", later)
    with pytest.raises(Refusal):
        await revert(proposal)
    assert (agent.root / later).read_text() == "later\n"


async def test_another_file_of_the_same_name_is_left_alone(agent, file, revert):
    file("DEBUG = False\n"), file("DEBUG = True\n", "other")
    proposal = (await agent.edit("f", "False", "True")).id
    await agent.change(("f", {"move_to": "old"}))
    await agent.change(("other", {"move_to": "f"}))
    with contextlib.suppress(Refusal):
        await revert(proposal)
    assert (agent.root / "f").read_text() == "DEBUG = True\n"


async def test_a_deleted_file_comes_back_under_its_own_name(agent, file, revert):
    file("first\n")
    proposal = (await agent.change(("f", {"delete": True}))).id
    await agent.write("f", "second\n")
    await agent.change(("f", {"move_to": "g"}))
    await revert(proposal)
    assert tree(agent.root) == {"f": b"first\n", "g": b"second\n"}


async def test_a_pending_revert_goes_stale_if_a_checkout_gets_there_first(agent, file, reviewer):
    path = file(text := "a\n\nb\n\nc\n")
    inverse = await reviewer.propose_revert((await agent.edit("f", "a\n\nb\n", "a\n")).id)
    file(text)
    assert (await reviewer.accept(inverse), path.read_text()) == (False, text)


async def test_a_deleted_file_does_not_come_back_twice(agent, file, revert):
    file("a\n")
    await revert(proposal := (await agent.change(("f", {"delete": True}))).id)
    await agent.change(("f", {"move_to": "g"}))
    with pytest.raises(Refusal, match="already reverted"):
        await revert(proposal)
