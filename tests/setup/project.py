"""Lays out projects and homes for the tests of set-up."""

import json
import subprocess


def put(path, content):
    """Takes bytes, text, or data to write as JSON."""
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=2) + "\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def git(root, *arguments):
    identity = ["-c", "user.name=Tester", "-c", "user.email=tester@example.com"]
    command = ["git", *identity, "-c", "commit.gpgsign=false", *arguments]
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout


def commit(root, *names):
    git(root, "add", "--force", "--", *names)
    git(root, "commit", "--allow-empty", "-m", "Share")


def snapshot(*folders):
    """Every folder, link and file's bytes. Of .git, only the part that set-up may change."""
    return {
        path: path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes()
        for folder in folders
        for path in folder.rglob("*")
        if ".git" not in path.parts or "info" in path.parts
    }
