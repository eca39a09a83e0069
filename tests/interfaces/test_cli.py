import json
import subprocess
import sys

import pexpect
import pytest

from tests.harness.programs import REDLINE, ROOT
from tests.harness.terminal import auto_accepting


@pytest.fixture
async def redline(root):
    def run(*words, stdin=b""):
        done = subprocess.run(
            [REDLINE, *words, "--json"], cwd=root, input=stdin, capture_output=True
        )
        return done.returncode, json.loads(done.stdout or "null")

    (root / "f").write_text("a = 1\n")
    async with auto_accepting(root, glob="f"):
        yield run


def test_strings_come_from_arguments_files_or_standard_input(redline, root):
    version = redline("read", "f")[1]["version"]
    (root / "old").write_bytes("a = 1\r\n".encode("utf-16"))
    words = ["--version", version, "--old-string-file", "old", "--new-string-file", "-"]
    code, reply = redline("edit", "f", *words, stdin="é = 2\n".encode())
    assert (code, reply["status"], reply["replacements"]) == (0, "accepted", 1)
    edits = [{"file_path": "f", "version": reply["version"], "old_string": "2", "new_string": "3"}]
    assert redline("multi-edit", "--edits", json.dumps(edits))[0] == 0
    assert (root / "f").read_text() == "é = 3\n"
    assert redline("edit", "f", *words)[0] == 7


def test_each_outcome_has_its_exit_code(redline, root):
    code, reply = redline("write", "g", "--content", "x", "--wait-seconds", "0")
    assert (code, redline("wait", reply["id"], "--wait-seconds", "0")[0]) == (5, 5)
    assert [redline("read", "none")[0], redline("read")[0]] == [1, 2]
    assert redline("read", "/f", "--root", "/")[0] == 8
    assert redline("multi-edit", "--edits", "{")[1]["code"] == "invalid_request"
    assert redline("write", "g", "--content-file", "-", stdin=b"\xe9")[1]["code"] == "encoding"


def test_revert_queues_a_proposal(redline):
    version = redline("read", "f")[1]["version"]
    accepted = redline("write", "f", "--version", version, "--content", "b\n")[1]
    assert redline("revert", accepted["id"], "--wait-seconds", "0.1")[1]["status"] == "pending"


def test_a_files_escape_sequences_do_not_reach_a_terminal(redline, root):
    (root / "f").write_text("\x1b[2J\n")
    assert b"1\t<U+001B>[2J" in pexpect.run(f"{REDLINE} read f", cwd=root)


def test_a_call_loads_neither_the_sdk_nor_pygls(root):
    words = [sys.executable, "-X", "importtime", "-m", "redline", "read", "f"]
    imported = subprocess.run(words, cwd=root, capture_output=True, text=True).stderr
    assert "redline.agent.session" in imported
    assert not any(f" {name}" in imported for name in ("mcp", "pygls", "lsprotocol", "rich"))


def test_the_wheel_works_outside_the_checkout(root):
    [wheel] = ROOT.glob("dist/wheel/*.whl")
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, root / "venv"], check=True)
    pinned = ["-c", ROOT / "server/constraints.txt", "--refresh-package", "redline-lsp"]
    subprocess.run([*uv, "pip", "install", "--python", root / "venv", *pinned, wheel], check=True)
    for words in ["mcp"], ["lsp"], ["review", "--help"], ["log"]:
        command = [root / "venv/bin/redline", *words]
        assert subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL).returncode == 0
