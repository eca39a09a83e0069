"""Gives each file one name, however its path is spelled."""

import os
import unicodedata
from collections.abc import Collection, Iterable
from functools import reduce

from redline.review.reply import Refusal

MAX_PATH = 4_096


def canonical(path: str) -> str:
    """Resolves `..` and links, and spells each name as its folder lists it."""
    real = os.path.realpath(path)
    drive, rest = os.path.splitdrive(real)
    return reduce(_as_listed, filter(None, rest.split(os.sep)), drive + os.sep)


def resolve(spelled: str, root: str) -> str:
    """The canonical form of a path that an agent sent."""
    if len(spelled) > MAX_PATH or "\0" in spelled:
        raise Refusal("invalid_request", "file_path is not a possible path. Check it and resend.")
    if not os.path.isabs(spelled):
        meant = os.path.normpath(os.path.join(root, spelled))
        raise Refusal(
            "relative_path", f"file_path must be absolute. If you meant {meant}, send that."
        )
    return canonical(spelled)


def _as_listed(folder: str, name: str) -> str:
    base = folder.rstrip(os.sep) + os.sep
    path = base + name
    # Listing a folder is slow, so do it only where it answers to a second spelling.
    others = {name.swapcase()}
    if not name.isascii():
        others |= {unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)}
    if not any(os.access(base + other, os.F_OK) for other in others - {name}):
        return path
    try:
        listed = os.listdir(folder) if os.access(path, os.F_OK) else []
    except OSError:
        return path
    if name not in listed:
        name = next((entry for entry in listed if _folded(entry) == _folded(name)), name)
    return base + name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def overlap(folders: Iterable[str], others: Collection[str]) -> bool:
    """Whether some file could be in one of each."""
    return any(within(a, b) or within(b, a) for a in folders for b in others)


def holders(path: str, folders: Iterable[str]) -> list[str]:
    """The folders that contain the path, deepest first."""
    return sorted((folder for folder in folders if within(path, folder)), key=len, reverse=True)


def relative(path: str, folder: str) -> str:
    """A path within the folder, in the form that globs are matched against."""
    return path[len(folder) :].lstrip(os.sep).replace(os.sep, "/")


def project_root(start: str) -> str:
    """The git work tree around `start`, else `start`."""
    folder = start = canonical(start)
    while not os.path.exists(os.path.join(folder, ".git")):
        folder, name = os.path.split(folder)
        if not name:
            return start
    return folder
