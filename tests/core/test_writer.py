import asyncio
import errno
import os

import pytest

from redline.workspace import writer
from tests.harness.agent import direct_agent


def fail(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


async def test_mode_owner_and_links_are_kept(agent, file):
    path = file("a\n")
    path.chmod(0o751)
    owner = (123, 456) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(path, *owner)
    (agent.root / "link").symlink_to(path)
    before = path.stat()
    await agent.edit("link", "a", "b")
    after = path.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, *owner)
    assert after.st_ino != before.st_ino, "replaced by a rename"
    assert (agent.root / "link").is_symlink()
    assert path.read_text() == "b\n"
    assert sorted(os.listdir(agent.root)) == ["f", "link"]


async def test_hard_links_stay_linked(agent, file, home):
    twin = agent.root / "twin"
    twin.hardlink_to(file("a long line\n"))
    await agent.edit("f", "a long line", "b")
    assert twin.read_text() == "b\n"
    assert not any((home / "recovery").iterdir())


async def test_a_folder_that_takes_no_new_file_is_written_in_place(agent, file, monkeypatch):
    def denied(*_):
        raise PermissionError

    path = file("a\n")
    monkeypatch.setattr(writer.Write, "_write_temporary", denied)
    assert (await agent.edit("f", "a", "b")).status == "accepted"
    assert path.read_text() == "b\n"


async def test_a_read_only_file_is_refused(agent, file):
    file("a\n").chmod(0o444)
    assert (await agent.edit("f", "a", "b")).outcome == "read_only"


async def test_a_full_disk_changes_no_file_of_a_change_set(agent, file, monkeypatch):
    paths = file("a\n"), file("b\n", "g")
    steps = iter([os.fsync, fail])
    monkeypatch.setattr(os, "fsync", lambda descriptor: next(steps)(descriptor))
    answer = await agent.multi_edit(("f", "a", "A"), ("g", "b", "B"))
    assert answer.outcome == "write_failed"
    assert [path.read_text() for path in paths] == ["a\n", "b\n"]
    assert sorted(os.listdir(agent.root)) == ["f", "g"]


@pytest.mark.parametrize("restore", [os.fsync, fail], ids=["restored", "copy kept"])
async def test_a_write_in_place_that_fails_loses_nothing(agent, file, home, monkeypatch, restore):
    (agent.root / "twin").hardlink_to(path := file("precious\n"))
    steps = iter([os.fsync, os.fsync, fail, restore])
    monkeypatch.setattr(os, "fsync", lambda descriptor: next(steps)(descriptor))
    answer = await agent.edit("f", "precious", "x")
    assert answer.outcome == "write_failed"
    [kept] = [copy for copy in (home / "recovery").iterdir() if str(copy) in answer] or [path]
    assert (kept.read_text(), kept == path) == ("precious\n", restore is not fail)


async def test_a_write_that_keeps_size_and_time_is_noticed(agent, file, manual):
    path = file("a = 1\n")
    proposal = await agent.propose("f", "a = 1", "a = 2")
    before = path.stat()
    file("a = 7\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    await manual.accept(proposal)
    assert (await agent.wait(proposal)).outcome == "stale_version"
    assert path.read_text() == "a = 7\n"


async def test_a_write_just_before_the_rename_is_kept(agent, file, monkeypatch):
    path = file("a\n")
    writes = ["top\na\n"]
    monkeypatch.setattr(os, "fsync", lambda _: writes and file(writes.pop()))
    answer = await agent.edit("f", "a", "b")
    assert path.read_text() == "top\nb\n"
    assert "+top" in answer


async def test_a_file_created_during_review_is_not_overwritten(agent, file, manual):
    proposal = (await agent.write("f", "mine", wait_seconds=0)).id
    path = file("")
    await manual.accept(proposal)
    assert ((await agent.wait(proposal)).outcome, path.read_text()) == ("stale_version", "")


async def test_parallel_edits_of_one_agent_all_land(agent, file):
    path = file("".join(f"<{n}>\n" for n in range(20)))
    version = await agent.version("f")
    edits = (agent.edit("f", f"<{n}>", f"[{n}]", version=version) for n in range(20))
    assert {answer.status for answer in await asyncio.gather(*edits)} == {"accepted"}
    assert path.read_text() == "".join(f"[{n}]\n" for n in range(20))


async def test_of_parallel_edits_by_several_agents_just_one_lands(agent, file):
    path = file(text := "".join(f"<{n}>\n" for n in range(20)))
    version = await agent.version("f")

    async def edit(n):
        with direct_agent(agent.root) as other:
            return (await other.edit("f", f"<{n}>", f"[{n}]", version=version)).outcome

    outcomes = await asyncio.gather(*map(edit, range(20)))
    assert sorted(outcomes) == ["accepted"] + ["stale_version"] * 19
    winner = outcomes.index("accepted")
    assert path.read_text() == text.replace(f"<{winner}>", f"[{winner}]")
