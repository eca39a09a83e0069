"""Whatever a file looks like, set-up keeps its meaning, and undo gives its bytes back."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from redline.setup.config import load
from redline.setup.formats import jsonc
from redline.setup.ledger import Ledger, Setup
from redline.setup.rollout import Rollout
from redline.setup.setting import Setting, SetupError
from tests.setup.project import put

TRIVIA = st.lists(
    st.sampled_from([" ", "\t", "\n", "\n  ", '// "a", } \n', "/* ], */", "/*\n//*/"]), max_size=3
).map("".join)
SCALARS = st.sampled_from(["1", "null", '"a // b"', '"/* \\" , ]"', '"é"', "[]"])


@st.composite
def container(draw, brackets, members):
    parts = [draw(TRIVIA) + member + draw(TRIVIA) for member in members]
    comma = draw(st.sampled_from(["", ","])) if parts else ""
    return brackets[0] + ",".join(parts) + comma + draw(TRIVIA) + brackets[1]


@st.composite
def objects(draw, **known):
    members = []
    for key in draw(st.lists(st.sampled_from(["x", "y", *known]), unique=True)):
        members.append(f'"{key}"{draw(TRIVIA)}:{draw(TRIVIA)}{draw(known.get(key, SCALARS))}')
    return draw(container("{}", members))


LISTS = st.lists(SCALARS, max_size=2).flatmap(lambda members: container("[]", members))
DOCUMENTS = objects(servers=objects(redline=objects()), rules=objects(allow=LISTS))


def change(root, agent, *wanted):
    setup = Setup(agent, str(root), False, "redline", list(wanted)) if wanted else None
    plan = Rollout(Ledger.load(), agent, str(root), setup)
    plan.apply()
    return plan


@settings(max_examples=300, suppress_health_check=list(HealthCheck))
@given(
    st.tuples(st.sampled_from(["", "\ufeff"]), TRIVIA, DOCUMENTS, TRIVIA).map("".join),
    st.sampled_from(["\n", "\r\n"]),
    st.permutations(["first", "second"]),
)
def test_json_of_any_layout(root, text, eol, undo_order):
    original = text.replace("\n", eol).encode()
    file = put(root / "c.json", original)
    expected = load(str(file))
    expected.setdefault("servers", {})["redline"] = {"args": ["é"]}
    expected.setdefault("rules", {}).setdefault("allow", []).extend([{"a": 1}, "b"])
    server = Setting(str(file), "json", "entry", ["servers", "redline"], {"args": ["é"]})
    a, b = (Setting(str(file), "json", "item", ["rules", "allow"], v) for v in ({"a": 1}, "b"))

    change(root, "first", server, a)
    change(root, "second", server, b)
    assert load(str(file)) == expected
    if b"\r\n" in original:
        assert b"\n" not in file.read_bytes().replace(b"\r\n", b"")
    assert not change(root, "first", server, a).changes
    for agent in undo_order:
        change(root, agent)
    assert file.read_bytes() == original


def test_json_additions_follow_the_layout_around_them():
    text = '{\n\t"a": [1],\n\t"b": {\n\t\t"c": 1 // why\n\t}\n}'
    text, _ = jsonc.put(text, Setting("", "json", "item", ["a"], 2))
    text, _ = jsonc.put(text, Setting("", "json", "entry", ["b", "d"], [3]))
    assert (
        text
        == '{\n\t"a": [1, 2],\n\t"b": {\n\t\t"c": 1, // why\n\t\t"d": [\n\t\t\t3\n\t\t]\n\t}\n}'
    )


def test_a_comment_does_not_swallow_what_followed_a_removed_member():
    left = jsonc.take('[ // why\n"ours", 2]', Setting("", "json", "item", [], "ours"), None)
    assert jsonc.load(left) == [2]


@pytest.mark.parametrize("text", ["[,]", '{"a": 1,,}', "{} {}", "/* open", "{'a': 1}"])
def test_what_no_agent_parses_is_not_accepted(text):
    with pytest.raises(json.JSONDecodeError):
        jsonc.load(text)


def table(file):
    return Setting(str(file), "toml", "entry", ["mcp_servers", "redline"], {"args": ['a"\\é']})


@pytest.mark.parametrize("eol", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "\n",
        "a = 1",
        "a = 1 # why\n\n\n",
        "\ufeff# only a comment\n",
        "mcp_servers.other.a = 1\n",
        "[mcp_servers]\nother = { a = 1 }\n",
        "[mcp_servers.other]\na = 1\n\n# about z\n[z]\nb = '''\n[x]\n'''",
        "[mcp_servers.'redline'] # mine\na = 1\n[mcp_servers.redline.env]\nb = 2\n\n# z\n[z]\n",
    ],
)
def test_toml_of_any_layout(root, text, eol):
    original = text.replace("\n", eol).encode()
    file = put(root / "c.toml", original)
    expected = load(str(file))
    expected.setdefault("mcp_servers", {})["redline"] = table(file).value
    change(root, "codex", table(file))
    assert load(str(file)) == expected
    assert not change(root, "codex", table(file)).changes
    change(root, "codex")
    assert file.read_bytes() == original


def test_toml_written_after_ours_stays(root):
    file = put(root / "c.toml", "a = 1\n")
    change(root, "codex", table(file))
    put(file, file.read_text() + "\n# mine\n[z]\nb = 2\n")
    change(root, "codex")
    assert file.read_text() == "a = 1\n\n# mine\n[z]\nb = 2\n"


@pytest.mark.parametrize(
    "text",
    ["mcp_servers = { a = {} }\n", "mcp_servers = 1\n", "a = '''\n[mcp_servers.redline]\n'''\n"],
)
def test_toml_that_cannot_take_a_table_is_left_alone(root, text):
    file = put(root / "c.toml", text)
    with pytest.raises(SetupError, match="cannot change safely"):
        change(root, "codex", table(file))
    assert file.read_text() == text
