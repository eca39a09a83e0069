"""What one conversation with an agent may take for granted."""

import asyncio
import os
import re
import subprocess

import pytest

from redline.review import service
from tests.harness.agent import direct_agent
from tests.harness.programs import REDLINE
from tests.harness.waiting import until

LINES = "".join(f"line {n}\n" for n in range(30))


@pytest.fixture
async def first(agent, file):
    """The version of a file that the agent has since edited."""
    file(LINES)
    version = await agent.version("f")
    await agent.edit("f", "line 1\n", "one\n", version=version)
    return version


async def test_its_own_edits_leave_its_version_good(agent, first):
    assert (await agent.edit("f", "one", "uno", version=first)).status == "accepted"
    assert (await agent.edit("f", "line 1\n", "x", version=first)).outcome == "not_found"
    await agent.change(("f", {"move_to": "g", "version": first}))
    answer = await agent.edit("g", "line 2\n", "two\n", version=first)
    assert (answer.status, "did not propose" in answer) == ("accepted", False)


@pytest.mark.parametrize("who", ["shell", "another agent"])
async def test_anyone_elses_change_makes_it_stale(agent, file, first, who):
    if who == "shell":
        file((agent.root / "f").read_text() + "end\n")
    else:
        with direct_agent(agent.root) as other:
            assert (await other.edit("f", "x", "y", version=first)).outcome == "stale_version"
            await other.edit("f", "line 9", "nine")
    await agent.edit("f", "line 5", "five")
    assert (await agent.edit("f", "one", "uno", version=first)).outcome == "stale_version"


async def test_a_call_that_is_sent_twice_lands_once(agent, file):
    path = file("a\n")
    version = await agent.version("f")
    answers = [await agent.edit("f", "a", "a + b", version=version) for _ in range(2)]
    assert (answers[1].outcome, path.read_text()) == ("stale_version", "a + b\n")
    assert f"already landed, as {answers[0].id}" in answers[1]


async def test_the_command_line_has_no_session(agent, file):
    file("a b\n")
    words = [REDLINE, "edit", "f", "--version", await agent.version("f"), "--new-string", "x"]

    def edit(old):
        return subprocess.run([*words, "--old-string", old], cwd=agent.root).returncode

    assert [await asyncio.to_thread(edit, old) for old in "ab"] == [0, 7]


async def test_its_own_queued_edits_are_not_called_someone_elses(agent, file, manual):
    file(LINES)
    proposals = [await agent.propose("f", f"line {n}\n", f"new {n}\n") for n in (3, 9)]
    with direct_agent(agent.root) as other:
        proposals.append(await other.propose("f", "line 20", "foreign"))
    for proposal in proposals:
        await manual.accept(proposal)
    for proposal in proposals[:2]:
        answer = await agent.wait(proposal)
        assert [line for line in answer.splitlines() if line[0] == "+"] == ["+foreign"]
        assert answer.version == await agent.version("f")


async def test_one_wait_collects_all_that_is_outstanding(agent, file, manual):
    file(LINES)
    a, b, c = [await agent.propose("f", f"line {n}\n", "x\n") for n in (3, 9, 15)]
    await manual.accept(a)
    answer = await agent.call("wait", wait_seconds=0)
    assert (answer.status, answer.proposals) == ("pending", "3")
    assert all(said in answer for said in (f"accepted id={a}", f"pending id={b}"))
    call = asyncio.create_task(agent.call("wait", wait_seconds=10))
    await manual.reject(b)
    await manual.accept(c)
    answer = await call
    assert (answer.status, answer.proposals) == ("ok", "2")
    assert all(said in answer for said in (f"rejected id={b}", f"accepted id={c}"))
    assert (await agent.call("wait")).proposals == "0"


async def test_cancelling_a_wait_withdraws_nothing(agent, file, manual):
    file("a\n")
    proposal = await agent.propose("f", "a", "b")
    call, ticket = (
        asyncio.create_task(agent.wait(proposal)),
        manual.host.decisions.tickets[proposal],
    )
    await until(lambda: ticket.waiters)
    call.cancel()
    await until(lambda: not ticket.waiters)
    assert await manual.accept(proposal)


async def test_a_partial_reply_gives_the_fate_of_every_hunk(agent, file, manual):
    file("".join(f"old {n}\nkeep\n" for n in range(40)))
    proposal = await agent.propose("f", "old", "new", replace_all=True)
    await manual.accept(proposal, *range(1, 41, 2))
    await manual.reject(proposal)
    rejected, applied = (await agent.wait(proposal)).split("Applied (20 hunks)")
    assert re.findall(r"line (\d+)", applied) == [str(n) for n in range(1, 80, 4)]
    assert re.findall(r"line (\d+)", rejected) == [str(n) for n in range(3, 80, 4)]


async def test_a_fault_of_redlines_own_is_not_blamed_on_the_call(agent, file, monkeypatch):
    monkeypatch.setattr(service, "page", lambda *_: 1 / 0)
    assert (await agent.read(file("a\n"))).outcome == "internal_error"


@pytest.mark.parametrize(
    "steps",
    [
        [{"old_string": "1", "new_string": "2"}, {"old_string": "2", "new_string": "3"}],
        [{"old_string": "1", "new_string": "2"}, {"old_string": "2", "new_string": "1"}],
        [{"old_string": "1", "new_string": "2"}, {"move_to": "g"}],
        [{"old_string": "1", "new_string": "2"}, {"delete": True}],
        [{"delete": True}, {"content": "new\n"}, {"content": "newer\n"}],
    ],
)
async def test_its_own_follow_up_takes_nothing_from_an_earlier_outcome(agent, file, steps):
    file("timeout = 1\n")
    proposals = [(await agent.change(("f", step))).id for step in steps]
    for proposal in proposals:
        answer = await agent.wait(proposal)
        assert (answer.status, "did not propose" in answer) == ("accepted", False), answer


async def test_a_created_file_that_someone_else_replaced_is_not_applied(agent, file):
    proposal = (await agent.write("f", "mine\n")).id
    file("theirs\n")
    assert "has been overwritten" in await agent.wait(proposal)


async def test_what_landed_of_a_cancelled_call_is_outstanding(agent, file, manual):
    file("a\nb\n")
    call = asyncio.create_task(agent.multi_edit(("f", "a", "A"), ("f", "b", "B")))
    [proposal] = await until(manual.queue.shown)
    await manual.accept(proposal.id, 1)
    call.cancel()
    await asyncio.wait([call])
    assert f"partial id={proposal.id}" in await agent.call("wait")


async def test_an_outcome_is_given_after_thousands_of_hunks_became_one_line(agent, file):
    path = file("call(old)\n" * 5000)
    proposal = (await agent.edit("f", "old", "new", replace_all=True)).id
    file(f"[{path.read_text().replace(chr(10), ';')}]")
    assert (await agent.wait(proposal, 0)).status == "accepted"


async def test_an_edit_that_did_not_land_makes_no_change_its_own(agent, file, monkeypatch):
    file("a\nb\n")
    version = await agent.version("f")
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", lambda *_: os.stat("/no/such/file"))
        assert (await agent.edit("f", "a", "A", version=version)).outcome == "write_failed"
    file("A\nb\n")
    assert (await agent.edit("f", "b", "B", version=version)).outcome == "stale_version"
