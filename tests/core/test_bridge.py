import asyncio
import contextlib
import json
from dataclasses import replace

import pytest

from redline.bridge import listener, registry
from redline.workspace.home import private_folder
from tests.harness.waiting import until


async def test_with_no_reviewer_nothing_is_written(agent, reviewer):
    await reviewer.host.stop()
    answer = await agent.write("f", "x")
    assert answer.outcome == "no_editor"
    assert "redline review" in answer
    assert not (agent.root / "f").exists()


async def test_only_the_same_user_can_get_in(home):
    assert home.stat().st_mode & 0o077 == 0
    assert next(home.glob("reviewers/*.json")).stat().st_mode & 0o077 == 0


async def test_dead_and_broken_entries_are_passed_over(agent, file, home):
    [live] = registry.entries()
    replace(live, id="0dead", address=str(home / "gone.sock")).publish()
    for number, content in enumerate(["", "[]", '{"id": 1}', "\0"]):
        (home / "reviewers" / f"{number}.json").write_text(content)
    assert (await agent.read(file("a\n"))).status == "ok"
    assert registry.entries() == [live]


@pytest.mark.parametrize("knocks", [False, True])
@pytest.mark.parametrize(
    "garbage",
    [
        b"\xff\0" * 99 + b"\n",
        b"[]\n" * 20,
        json.dumps(
            {"method": "accept", "caller": {"agent": "a", "roots": []}, "arguments": {}}
        ).encode()
        + b"\n",
    ],
)
async def test_garbage_on_the_socket_harms_nothing(agent, file, knocks, garbage):
    [entry] = registry.entries()
    reader, writer = await asyncio.open_unix_connection(entry.address)
    writer.write(entry.knock.encode() * knocks + garbage)
    with contextlib.closing(writer):
        said = await reader.readline()
    assert said.startswith(entry.answer.encode()) if knocks else said == b""
    assert b'"ok"' not in said
    assert (await agent.read(file("a\n"))).status == "ok"


async def test_loopback_serves_where_there_is_no_unix_socket(
    agent, file, reviewer, start, monkeypatch
):
    await reviewer.host.stop()
    monkeypatch.setattr(listener, "MAX_SOCKET_PATH", 0)
    await start(auto_accept=("**",))
    assert isinstance(registry.entries()[0].address, int)
    file("a\n")
    assert (await agent.edit("f", "a", "b")).status == "accepted"


async def test_a_stranger_on_a_dead_reviewers_address_gets_no_call(agent, reviewer):
    heard = asyncio.Future()

    async def stranger(reader, writer):
        writer.write(b"x" * 32)
        heard.set_result(await reader.read())
        writer.close()

    [entry] = registry.entries()
    address = f"{private_folder()}/stranger.sock"
    async with await asyncio.start_unix_server(stranger, address):
        replace(entry, address=address).publish()
        assert (await agent.write("f", "secret")).outcome == "no_editor"
        assert b"secret" not in await heard


async def test_an_identical_call_joins_and_only_the_last_cancel_withdraws(agent, file, manual):
    file("a\n")
    calls = [asyncio.create_task(agent.edit("f", "a", "b")) for _ in range(2)]
    [proposal] = await until(manual.queue.shown)
    ticket = manual.host.decisions.tickets[proposal.id]
    await until(lambda: ticket.waiters == 2)
    calls[0].cancel()
    await until(lambda: ticket.waiters == 1)
    assert await agent.propose("f", "a", "b") == proposal.id
    calls[1].cancel()
    assert (await ticket.reply).status == "withdrawn"
    assert (await agent.wait(proposal.id)).status == "withdrawn"


async def test_a_new_reviewer_clears_away_dead_entries(start, home):
    [live] = registry.entries()
    replace(live, id="dead", folders=["/elsewhere"], address=str(home / "gone.sock")).publish()
    await start()
    await until(lambda: "dead" not in [entry.id for entry in registry.entries()])
    assert live in registry.entries()
