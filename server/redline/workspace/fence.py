"""Decides which files an agent may reach, and which it may change without being reviewed."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from redline.review.calls import Caller
from redline.review.reply import Refusal
from redline.review.settings import Settings
from redline.workspace.home import home
from redline.workspace.paths import canonical, holders, relative, resolve, within

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# Whoever can write these can run code, or widen what they are allowed to do.
ALWAYS_REVIEWED = (
    ".git",
    ".vscode",
    "*.code-workspace",
    ".mcp.json",
    ".claude",
    ".codex",
    ".gemini",
    ".cursor",
    ".opencode",
    "opencode.json",
    "opencode.jsonc",
)


def no_editor(path: str) -> Refusal:
    return Refusal(
        "no_editor",
        f"No reviewer serves {path}, so nothing was read or changed. Ask the developer to open "
        "the project in an editor with Redline, or to run `redline review` in it.",
    )


def in_project(spelled: str, caller: Caller) -> str:
    path = resolve(spelled, caller.roots[0])
    if not holders(path, caller.roots):
        raise Refusal(
            "outside_workspace",
            f"{spelled} is outside this project, once links are followed. "
            f"Only files in {', '.join(caller.roots)} can be reached.",
        )
    return path


def admit(spelled: str, caller: Caller, folders: Sequence[str], settings: Settings) -> str:
    path = in_project(spelled, caller)
    if not holders(path, folders):
        raise no_editor(path)
    names = {path, os.path.normpath(spelled)}
    if (
        within(path, _real_home(home()))
        or _denies(settings.exclude, names, [*folders, *map(os.path.dirname, folders)])
        or _denies(settings.workspace_exclude, names, folders)
        or _denies(tuple(caller.exclude), names, caller.roots)
    ):
        raise Refusal(
            "excluded",
            f"The developer has put {spelled} off limits to agents. Do not reach it another "
            "way; ask them for what you need.",
        )
    return path


def always_reviewed(spelled: str, path: str, folders: Sequence[str]) -> bool:
    # From the parent, so that the folder's own name counts: someone may open `.vscode` itself.
    parents = [os.path.dirname(folder) for folder in folders]
    links = (
        os.path.join(folder, name) for folder in holders(path, folders) for name in ALWAYS_REVIEWED
    )
    return _denies(ALWAYS_REVIEWED, {path, os.path.normpath(spelled)}, parents) or any(
        os.access(link, os.F_OK) and within(path, os.path.realpath(link)) for link in links
    )


def matches(globs: tuple[str, ...], path: str, folders: Sequence[str]) -> bool:
    return bool(globs) and any(
        _spec(globs).match_file(relative(path, folder)) for folder in holders(path, folders)
    )


def _denies(globs: tuple[str, ...], names: Iterable[str], folders: Sequence[str]) -> bool:
    """Ignores case, since the file system may."""
    lowered = tuple(glob.lower() for glob in globs)
    bases = [folder.lower() for folder in folders]
    return any(matches(lowered, name.lower(), bases) for name in names)


@lru_cache(maxsize=32)
def _spec(globs: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec  # Slow to import, and not needed to start.

    def is_valid(glob: str) -> bool:
        try:
            GitIgnoreSpec.from_lines([glob])
        except (ValueError, re.error):
            return False  # It matches nothing, as in git, and the others still hold.
        return True

    return GitIgnoreSpec.from_lines(filter(is_valid, globs))


_real_home = lru_cache(maxsize=1)(canonical)
