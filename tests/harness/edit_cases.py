"""Files as people have them, each with an edit and what must come of it through any reviewer."""

import json
from pathlib import Path

CASES = json.loads(Path(__file__).with_name("edit-cases.json").read_text())


def create(case, root):
    """Writes the case's file, in a folder of its own, and returns its path."""
    path = root / str(CASES.index(case)) / case.get("file", "case.txt")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(case["text"].encode(case.get("encoding", "utf-8")))
    return path


async def check(case, agent, path=None):
    """The reviewer must be accepting automatically."""
    path = path or create(case, agent.root)
    answer = await agent.read(path)
    if answer.status == "ok":
        options = {"version": answer.version, "replace_all": case.get("replace_all", False)}
        answer = await agent.edit(path, case["old_string"], case["new_string"], **options)
    assert answer.outcome == case["outcome"], (case["name"], answer)
    for mention in case.get("mentions", []):
        assert mention in answer, case["name"]
    expected = case.get("result", case["text"]).encode(case.get("encoding", "utf-8"))
    assert path.read_bytes() == expected, case["name"]
