"""A set is whole or absent after a kill at any step, and nothing stray is left."""

import asyncio
import shutil
import subprocess
import sys
from itertools import count

import pytest

from tests.harness.trees import plant, tree

BEFORE = {"a": b"one\n", "linked": b"a long line\n", "moved": b"two\n", "deleted": b"three\n"}
AFTER = {"a": b"1\n", "linked": b"short\n", "to/moved": b"2\n", "new/file": b"four\n"}
SET = (
    ("a", {"content": "1\n"}),
    ("linked", {"content": "short\n"}),
    ("new/file", {"content": "four\n"}),
    ("moved", {"content": "2\n", "move_to": "to/moved"}),
    ("deleted", {"delete": True}),
)
# It dies just before its Nth change to the project, or to what it notes of that. A write is cut
# before its file is truncated.
DYING = """
import os, re, sys
from redline.cli.main import main
from redline.workspace import writer
left, fill = int(sys.argv.pop()), writer._fill
def step():
    global left
    left -= 1
    if not left:
        os.kill(os.getpid(), 9)
def audit(event, arguments):
    if event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir") and re.search(
        f"^{sys.argv[2]}/|/recovery/|[.]writing$", str(arguments[0])
    ):
        step()
def torn(descriptor, data):
    os.pwrite(descriptor, data, 0)
    step()
    fill(descriptor, data)
writer._fill = torn
sys.addaudithook(audit)
main(sys.argv[1:])
"""


@pytest.fixture
def reviewer():
    """Each is started by the test."""


async def killed_at(step, root, home, agent):
    """The agent's call, or None if the reviewer got through it."""
    for folder in root.iterdir():
        shutil.rmtree(folder) if folder.is_dir() else folder.unlink()
    plant(root, BEFORE)
    (home / f"twin-{step}").hardlink_to(root / "linked")
    words = [sys.executable, "-c", DYING, "review", root, "--auto-accept", "**", str(step)]
    process = await asyncio.create_subprocess_exec(*words, stdout=subprocess.PIPE)
    await process.stdout.readline()
    call = asyncio.create_task(agent.change(*SET, wait_seconds=20))
    death = asyncio.create_task(process.wait())
    await asyncio.wait([call, death], return_when=asyncio.FIRST_COMPLETED)
    survived = call.done() and call.result().status == "accepted"
    if survived and not death.done():
        process.kill()
    await death
    return None if survived else call


async def test_the_next_start_finishes_it_or_finds_it_untouched(root, home, agent, start):
    halves = 0
    for step in count(1):
        if not (call := await killed_at(step, root, home, agent)):
            break
        left = {name: data for name, data in tree(root).items() if ".redline-" not in name}
        halves += left not in (BEFORE, AFTER)
        reviewer = await start()
        if left == BEFORE:
            assert tree(root) == BEFORE, step
            for proposal_id in list(reviewer.queue.proposals):
                await reviewer.reject(proposal_id)
        elif (await asyncio.wait([call], timeout=1))[1] and tree(root) == BEFORE:
            await reviewer.reject(*reviewer.queue.proposals)  # Only a folder had been made.
        answer = await call
        assert tree(root) == (AFTER if answer.status == "accepted" else BEFORE), (step, answer)
        assert not list(home.glob("recovery/*")), step
        if answer.status == "accepted":
            await reviewer.revert(answer.id)
            assert tree(root) == BEFORE, step
        await reviewer.host.stop()
    assert halves >= 5


async def test_what_cannot_be_finished_is_taken_back(root, home, agent, start):
    for step in count(1):
        call = await killed_at(step, root, home, agent)
        if (root / "a").read_bytes() == AFTER["a"]:
            break
        call.cancel()
        shutil.rmtree(home / "pending", ignore_errors=True)
    plant(root, {"deleted": "later work\n"})
    await start()
    assert (await call).outcome == "stale_version"
    assert tree(root) == BEFORE | {"deleted": b"later work\n"}
