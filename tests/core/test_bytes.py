"""Bytes outside the edit never change."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redline.review.encoding import DiskFile
from redline.text.diff import trimmed


@pytest.mark.parametrize(
    ("encoding", "before", "old", "new", "after"),
    [
        ("utf-8", b"a\r\nb\nc\rd\r\n", "a\nb\nc\nd", "A\nB\nC\nD\nE", b"A\r\nB\nC\rD\r\nE\r\n"),
        ("utf-8", b"a\rb\r", "b", "b\nc", b"a\rb\rc\r"),
        (
            "utf-8",
            b"\xe3\xba x = 1 \xff\n",
            "\ufffd x = 1",
            "\ufffd x = 2",
            b"\xe3\xba x = 2 \xff\n",
        ),
        ("utf-8", b"\xef\xbf\xbd\xe9\nk\n", "k", "K", b"\xef\xbf\xbd\xe9\nK\n"),
        ("utf-8", b"\xfe\xff\0a\0\n", "a", "🚀", b"\xfe\xff\xd8\x3d\xde\x80\0\n"),
        ("gbk", "# 你好\r\n".encode("gbk"), "你好", "再见", "# 再见\r\n".encode("gbk")),
        ("shift_jis", b"\xfb\xfc\x87\x90 a\n", "a", "表", b"\xfb\xfc\x87\x90 \x95\x5c\n"),
        ("latin-1", b"\x81\xe9 a\n", "a", "é", b"\x81\xe9 \xe9\n"),
    ],
)
async def test_only_the_edit_changes(agent, file, reviewer, encoding, before, old, new, after):
    reviewer.rules.settings = replace(reviewer.rules.settings, encoding=encoding)
    path = file(before)
    assert (await agent.edit("f", old, new)).status == "accepted"
    assert path.read_bytes() == after


@pytest.mark.parametrize(
    ("encoding", "before", "old", "new", "cause"),
    [
        ("gbk", b"a\n", "a", "🚀", "U+1F680"),
        ("utf-8", b"caf\xe9\n", "caf\ufffd", "cafe", "not valid utf-8"),
        ("utf-8", b"\x95\\ a\n", "\\ a", "\\ b", "half a character"),
    ],
)
async def test_an_unsafe_edit_names_its_cause(
    agent, file, reviewer, encoding, before, old, new, cause
):
    reviewer.rules.settings = replace(reviewer.rules.settings, encoding=encoding)
    path = file(before)
    answer = await agent.edit("f", old, new)
    assert (answer.outcome, path.read_bytes()) == ("encoding", before)
    assert cause in answer


async def test_utf_16_without_a_mark_names_the_cause(agent, file):
    assert "UTF-16 without a byte order mark" in await agent.read(file("a".encode("utf-16-le")))


async def test_write_keeps_a_files_mark_and_line_endings(agent, file):
    path = file(b"\xef\xbb\xbfa\r\nb\nc\r\n")
    await agent.write("f", "a\nb\nc\nd\n", version=await agent.version("f"))
    assert path.read_bytes() == b"\xef\xbb\xbfa\r\nb\nc\r\nd\r\n"


@pytest.mark.parametrize("content", ["", "a\r\nb\n"])
async def test_a_new_file_holds_exactly_what_was_sent(agent, content):
    answer = await agent.write("new/folder/f", content)
    assert (agent.root / "new/folder/f").read_bytes() == content.encode()
    assert answer.version == await agent.version("new/folder/f")


@settings(max_examples=300)
@given(
    st.binary(max_size=12), st.binary(max_size=12), st.sampled_from(["utf-8", "cp932", "cp1252"])
)
def test_any_bytes_around_an_ascii_edit_survive(left, right, encoding):
    disk = DiskFile(b"#" + left + b"   <old>" + right, encoding)
    edits = list(trimmed(b"old", b"newer", disk.text.lf().index(b" <old>") + 2))
    edited = disk.edited(edits, disk.text.replace(edits))
    assert edited.data == b"#" + left + b"   <newer>" + right


async def test_an_encoding_that_python_lacks_is_named(agent, file, reviewer):
    reviewer.rules.settings = replace(reviewer.rules.settings, encoding="ucs-4le")
    answer = await agent.read(file("a"))
    assert (answer.outcome, "ucs-4le" in answer) == ("encoding", True)


async def test_a_byte_order_mark_in_written_content_is_never_doubled(agent, root):
    await agent.write("f", "\ufeffa\n")
    await agent.edit("f", "a", "b")
    assert (root / "f").read_text() == "\ufeffb\n"
    await agent.write("f", "\ufeffc\n", version=await agent.version("f"))
    assert (root / "f").read_text() == "\ufeffc\n"
