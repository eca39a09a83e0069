"""Each refusal must let a model fix its call at the first try."""

import os
import re

import pytest

from redline.review import notices

CODE = """def total(items):
    # it’s 5\u00a0kg net
\tresult = 0
    for item in items:
        result += item.price

        result -= item.discount
    return result  # Done
"""


@pytest.mark.parametrize(
    ("old", "why", "meant"),
    [
        ("4\t    for item in items:", "line number", "    for item in items:"),
        ("     8\t    return result", "line number", "    return result"),
        ("    result = 0", "1 tab where you sent 4 spaces", "\tresult = 0"),
        ("it's 5", "U+2019", "it’s 5"),
        ("5 kg net", "U+00A0", "5\u00a0kg net"),
        ("return result # Done", "2 spaces where you sent 1 space", "return result  # Done"),
        ("def Total(items):", '"total" where you sent "Total"', "def total(items):"),
        ("result += item.cost", '"price" where you sent "cost"', "result += item.price"),
        (
            "item.price\n        result -= item.discount\n",
            "line break",
            "item.price\n\n        result -= item.discount\n",
        ),
    ],
)
async def test_a_near_miss_gives_the_reason_and_text_that_then_matches(
    agent, file, old, why, meant
):
    path = file(CODE)
    answer = await agent.edit("f", old, "REPLACED")
    assert answer.outcome == "not_found"
    assert why in answer
    assert path.read_text() == CODE
    [resend] = re.findall(r"<<<\n(.*)\n>>>", answer, re.DOTALL)
    assert resend == meant
    assert (await agent.edit("f", resend, "REPLACED")).status == "accepted"


async def test_a_near_miss_is_found_among_similar_lines(agent, file):
    file("".join(f"    value_{n} = compute({n}, 'item')\n" for n in range(20_000)))
    answer = await agent.edit("f", 'value_17345 = compute(17345, "item")', "x")
    assert "<<<\nvalue_17345 = compute(17345, 'item')\n>>>" in answer
    assert "line 17346" in answer


async def test_nothing_similar_says_to_read_again(agent, file):
    file(CODE)
    answer = await agent.edit("f", "SELECT * FROM orders", "x")
    assert "Read the file again" in answer
    assert "<<<" not in answer


async def test_ambiguous_gives_the_places_and_both_remedies(agent, file):
    file("def a():\n    pass\ndef b():\n    pass\n")
    answer = await agent.edit("f", "pass", "return")
    assert answer.fields == {"code": "ambiguous", "matches": "2"}
    assert "line 2: pass    (after: def a():)\nline 4: pass    (after: def b():)" in answer
    assert "replace_all" in answer
    assert "neighbouring text" in answer


@pytest.mark.parametrize("version", [None, "", "1", 1, "v1", "v1-xyz"])
async def test_a_version_cannot_be_left_out_or_guessed(agent, file, version):
    file("a\n")
    assert (await agent.edit("f", "a", "b", version=version)).outcome == "version_required"
    assert (await agent.write("f", "b", version=version)).outcome == "version_required"


async def test_stale_gives_the_diff_and_a_version_that_works(agent, file):
    path = file("".join(f"line {n}\n" for n in range(600)))
    version = await agent.version("f")
    file(path.read_text().replace("line 300\n", "changed\n"))
    answer = await agent.edit("f", "line 599", "end", version=version)
    assert answer.outcome == "stale_version"
    assert "-line 300\n+changed" in answer
    assert len(answer) < len(await agent.read("f")) / 10
    assert (await agent.edit("f", "line 599", "end", version=answer.version)).status == "accepted"


async def test_stale_gives_no_version_without_the_changes(agent, file):
    file("a\n")
    version = await agent.version("f")
    file("a\n" + "".join(f"new {n}\n" for n in range(5000)))
    for known in version, "v1-000000000000":
        answer = await agent.edit("f", "a\n", "b\n", version=known)
        assert answer.fields == {"code": "stale_version"}
        assert "Read the file again" in answer


async def test_identical_text_is_not_stale(agent, file):
    path = file("a\n")
    digest = (await agent.version("f")).split("-")[1]
    os.utime(path, (0, 0))
    assert (await agent.edit("f", "a", "b", version=f"v77-{digest}")).status == "accepted"


async def test_one_bad_edit_refuses_the_call_and_each_is_listed(agent, file):
    paths = file("one\ntwo two\n"), file("three\n", "g")
    answer = await agent.multi_edit(
        ("f", "one", "1"),
        ("f", "two", "2"),
        ("g", "thre3", "3"),
        ("/outside", "a", "b", {"version": ""}),
        *[("g", f"missing {n}", "x") for n in range(20)],
    )
    assert "edit 2 in " in answer
    assert all(code in answer for code in ("ambiguous", "not_found", "outside_workspace"))
    assert "edits 7-24: not_found" in answer
    assert [path.read_text() for path in paths] == ["one\ntwo two\n", "three\n"]


async def test_edits_match_the_version_read_and_may_not_overlap(agent, file):
    path = file("a b c\n")
    answer = await agent.multi_edit(("f", "a b", "x"), ("f", "b c", "y"))
    assert answer.outcome == "overlapping_edits"
    assert (await agent.multi_edit(("f", "a", "b"), ("f", "b", "a"))).status == "accepted"
    assert path.read_text() == "b a c\n"


async def test_a_stale_change_set_gives_each_files_version(agent, file):
    file("a\n"), file("b\n", "g")
    versions = [{"version": await agent.version(name)} for name in "fg"]
    file("a\n1\n"), file("b\n2\n", "g")
    answer = await agent.multi_edit(("f", "a", "A", versions[0]), ("g", "b", "B", versions[1]))
    for name in "fg":
        assert f"\nfile={agent.root / name} version={await agent.version(name)}\n" in answer


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("read", {"file_path": "f"}, "relative_path"),
        ("read", {}, "invalid_request"),
        ("read", {"file_path": 3}, "invalid_request"),
        ("read", {"file_path": "ROOT/f\0"}, "invalid_request"),
        ("read", {"file_path": "ROOT/f", "offset": 0}, "invalid_request"),
        ("read", {"file_path": "ROOT/f", "offset": 9}, "invalid_request"),
        ("read", {"file_path": "ROOT/f", "limit": float("nan")}, "invalid_request"),
        ("read", {"file_path": "ROOT/none"}, "file_not_found"),
        ("read", {"file_path": "ROOT/f/under"}, "file_not_found"),
        ("read", {"file_path": "ROOT/" + "n" * 5000}, "invalid_request"),
        ("read", {"file_path": "ROOT/n" + "/n" * 2000}, "file_not_found"),
        ("read", {"file_path": "ROOT"}, "not_text"),
        ("read", {"file_path": "ROOT/pipe"}, "not_text"),
        ("write", {"file_path": "ROOT/n", "content": "\ud800"}, "invalid_request"),
        ("multi_edit", {"edits": []}, "invalid_request"),
        ("multi_edit", {"edits": ["x"]}, "invalid_request"),
        ("wait", {"proposal_id": "nothing"}, "unknown_proposal"),
        ("wait", {"proposal_id": "x", "wait_seconds": -1}, "invalid_request"),
        ("accept", {"proposal_id": "x"}, "invalid_request"),
    ],
)
async def test_bad_input_is_refused_by_name(agent, file, tool, arguments, code):
    file("a\n")
    os.mkfifo(agent.root / "pipe")
    if isinstance(path := arguments.get("file_path"), str):
        arguments = arguments | {"file_path": path.replace("ROOT", str(agent.root))}
    assert (await agent.call(tool, **arguments)).outcome == code


async def test_line_numbers_in_new_text_are_flagged_and_never_auto_accepted(agent, file, reviewer):
    path = file("a\n")
    answer = await agent.edit("f", "a", "1\tb", wait_seconds=0.05)
    assert (answer.status, answer.warning, path.read_text()) == ("pending", "line_numbers", "a\n")
    assert "line numbers" in notices.warnings(reviewer.queue.shown()[0], str)[0]


async def test_a_long_near_miss_names_its_first_difference(agent, file):
    file(text := "".join(f"value_{n} = 'x'\n" for n in range(3000)))
    answer = await agent.edit("f", text.replace("value_2000 =", "value_2000  ="), "x")
    assert "At line 2001 the file has 1 space where you sent 2 spaces." in answer
    assert len(answer) < 500


@pytest.mark.parametrize(("new", "hinted"), [("r", False), ("retries = 5", True)])
async def test_new_text_counts_as_already_there_only_if_that_is_a_sign(agent, file, new, hinted):
    file("retries = 5\nretries = 5\n")
    assert ("already" in await agent.edit("f", "retries = 3", new)) == hinted
