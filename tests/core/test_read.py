import re

from tests.harness.agent import direct_agent


async def test_lines_come_numbered_with_lf(agent, file):
    file("a\r\n\r\nb\fc\r\n")
    head, body = (await agent.read("f")).split("\n", 1)
    assert re.fullmatch(r"ok version=v0-[0-9a-f]{12} lines=1-3/3 unsaved=no", head)
    assert body == "1\ta\n2\t\n3\tb\fc"


async def test_an_empty_file_and_a_missing_final_break_are_named(agent, file):
    file(""), file("a", "g")
    assert (await agent.read("f")).endswith("lines=0-0/0 unsaved=no\n(The file is empty.)")
    assert "does not end with a line break" in await agent.read("g")


async def test_following_the_notes_gives_the_whole_file(root, file):
    lines = [f"é{n}" * (3000 if n % 300 == 7 else n % 9) for n in range(1000)]
    file("\n".join(lines) + "\n")
    got, options = [""] * len(lines), {"offset": 1}
    with direct_agent(root, page_bytes=4000) as agent:
        while options:
            answer = await agent.read("f", **options)
            assert len(answer.encode()) <= 4000
            for number, text in re.findall(r"^(\d+)\t(.*)$", answer, re.MULTILINE):
                got[int(number) - 1] += text
            options = {k: int(v) for k, v in re.findall(r"(offset|column)=(\d+)", answer)}
    assert got == lines


async def test_a_version_adds_the_changes_since(agent, file):
    file("a\nb\n")
    version = await agent.version("f")
    file("a\nc\n")
    answer = await agent.read("f", version=version, offset=2, limit=1)
    assert answer.lines == "2-2/2"
    assert answer.endswith(" a\n-b\n+c")
