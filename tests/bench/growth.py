"""Every other path, at a usual size and at ten times that."""

import asyncio
import random
import subprocess
import time

from redline.review.record import Record
from redline.review.reply import Reply
from redline.workspace.history import MAX_RECORDS, History
from tests.bench.common import Clock, fresh_edits, row, source, table
from tests.harness.agent import mcp_agent
from tests.harness.editor import running_editor
from tests.harness.programs import REDLINE

# Each prepares its files, which are not open, and returns the call to time.


async def deep_read(agent, folder, scale):
    (folder / "f").write_text("".join(source(10_000 * scale)))
    return agent.read(folder / "f", offset=9_000 * scale)


async def write(agent, folder, scale):
    (folder / "f").write_text("".join(lines := source(10_000 * scale)))
    fresh_edits(lines, 100 * scale, random.Random(0))
    return agent.write(folder / "f", "".join(lines), version=await agent.version(folder / "f"))


async def replace_all(agent, folder, scale):
    (folder / "f").write_text("".join(source(10_000 * scale)))
    version = await agent.version(folder / "f")
    return agent.edit(folder / "f", "const", "let", 60, version=version, replace_all=True)


async def change_set(agent, folder, scale):
    edits = []
    for path in (folder / str(n) for n in range(50 * scale)):
        path.write_text("".join(lines := source(300)))
        [pair] = fresh_edits(lines, 1, random.Random(0))
        edits.append((path, *pair, {"version": await agent.version(path)}))
    return agent.multi_edit(*edits, wait_seconds=60)


def one_edit(separator, size):
    async def prepare(agent, folder, scale):
        lines = source(size * scale)
        (folder / "f").write_bytes("".join(lines).replace("\n", separator).encode())
        [pair] = fresh_edits(lines, 1, random.Random(0))
        return agent.edit(folder / "f", *pair, version=await agent.version(folder / "f"))

    return prepare


async def repetitive_miss(agent, folder, scale):
    (folder / "f").write_text("ab \n" * 250_000 * scale)
    version = await agent.version(folder / "f")
    return agent.edit(folder / "f", "ab \n" * 100 + "z", "x", version=version)


async def cli_edit(agent, folder, scale):
    (folder / "f").write_text("".join(lines := source(10_000 * scale)))
    [(old, new)] = fresh_edits(lines, 1, random.Random(0))
    words = [
        "--version",
        await agent.version(folder / "f"),
        "--old-string",
        old,
        "--new-string",
        new,
    ]
    return command(folder, "edit", "f", *words)


async def log(_agent, folder, scale):
    history = History()
    history.clear()
    records = []
    for n in range(MAX_RECORDS // 10 * scale):
        paths, reply = [str(folder / "f" if n < 20 else "/elsewhere")], Reply("accepted")
        records.append(Record(f"r{n}", time.time(), "a", "", paths, reply, "+x\n" * 300))
    history.put(*records)
    return command(folder, "log")


def command(folder, *words):
    return asyncio.to_thread(subprocess.check_output, [REDLINE, *words], cwd=folder, text=True)


CASES = {
    "first `read`, deep in 10k lines": (deep_read, "ok"),
    "`write` of 10k lines, 100 of them changed": (write, "accepted"),
    "`replace_all`, 10,000 occurrences": (replace_all, "accepted"),
    "a change set of 50 files": (change_set, "accepted"),
    "one edit, 10k CRLF lines": (one_edit("\r\n", 10_000), "accepted"),
    "one edit in a 2 MB line": (one_edit(" ", 45_000), "accepted"),
    "`not_found` in 1 MB of repeated lines": (repetitive_miss, "refused"),
    "`redline edit`, 10k lines": (cli_edit, "accepted"),
    "`redline log`, past 1,000 other records": (log, "r19"),
}


async def run(root):
    table("Call", "As named, ms", "Ten times that, ms", "Growth")
    async with running_editor(root, autoAccept=["**"]), mcp_agent(root) as agent:
        for number, (label, (prepare, start)) in enumerate(CASES.items()):
            clock = Clock()
            for attempt, scale in enumerate([1, 10] * 3):
                (folder := root / f"{number}-{attempt}").mkdir()
                answer = await clock.time(scale, await prepare(agent, folder, scale))
                assert answer.startswith(start), answer
            row(label, clock[1], clock[10], clock[10] / clock[1])

        lines = source(600)
        (root / "f").write_text("".join(lines))
        version = await agent.version("f")
        fresh_edits(lines, 1, random.Random(0))
        (root / "f").write_text("".join(lines))
        stale, again = await agent.edit("f", "x", "y", version=version), await agent.read("f")
        assert stale.version == again.version
        print(f"\nA stale refusal has {len(stale):,} characters; reading again, {len(again):,}.")
