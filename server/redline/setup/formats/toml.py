"""TOML. A setting is a table, which goes at the end of the file.

tomlkit only renders it: adding and deleting through tomlkit leaves blank lines behind.
"""

import re
import tomllib
from typing import Any

import tomlkit

from redline.setup.formats import lines
from redline.setup.setting import Setting, lookup

_HEADER = re.compile(r"^[ \t]*\[", re.M)
_CONTENT = re.compile(r"^[ \t]*[^#\s][^\r\n]*", re.M)


def load(text: str) -> dict[str, Any]:
    return tomllib.loads(text)


def holds(text: str, setting: Setting) -> bool:
    return setting.held_by(load(text))


def put(text: str, setting: Setting) -> tuple[str, str | None]:
    nested = setting.value
    for key in reversed(setting.keys):
        nested = {key: nested}
    table = tomlkit.dumps(nested).strip()
    if span := _span(text, setting.keys):
        table = table.replace("\n", lines.line_ending(text))
        changed, was = text[: span[0]] + table + text[span[1] :], text[span[0] : span[1]]
    else:
        changed, was = lines.append(text, table, breaks=2), None
    _check(text, changed, setting.keys, setting.value)
    return changed, was


def take(text: str, setting: Setting, was: str | None) -> str:
    changed = text
    if span := _span(text, setting.keys):
        start, end = span
        changed = text[:start] + was + text[end:] if was else lines.cut(text, start, end, breaks=2)
    restored = was if span else None
    _check(text, changed, setting.keys, lookup(load(restored or ""), *setting.keys))
    return changed


def _span(text: str, keys: list[str]) -> tuple[int, int] | None:
    """The table and those under it, without the comments that lead up to the next one."""
    name = r"\s*\.\s*".join(rf"""["']?{re.escape(key)}["']?""" for key in keys)
    own = re.compile(rf"^[ \t]*\[\s*{name}\s*[].]", re.M)
    if not (first := own.search(text)):
        return None
    headers = (found.start() for found in _HEADER.finditer(text, first.end()))
    limit = next((at for at in headers if not own.match(text, at)), len(text))
    return first.start(), max(line.end() for line in _CONTENT.finditer(text, first.start(), limit))


def _check(before: str, after: str, keys: list[str], value: object) -> None:
    """The table was found by its looks, so make sure that it, and nothing else, has changed."""

    def apart(data: dict[str, Any]) -> tuple[object, object, object]:
        siblings = data.pop(keys[0], {})
        return siblings.pop(keys[1], None), siblings, data

    old = load(before)
    try:
        if apart(load(after)) == (value, *apart(old)[1:]):
            return
    except (tomllib.TOMLDecodeError, AttributeError, TypeError):
        pass
    raise ValueError(
        f"{keys[0]} is written in a way that set-up cannot change safely. Give each of its "
        f"entries one [{keys[0]}.NAME] table"
    )
