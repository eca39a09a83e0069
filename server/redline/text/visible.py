"""Spells out characters that would hide, reorder text or drive a terminal."""

import re
import unicodedata

_SUSPECT = re.compile(r"[^\t\n -~]")
# Blank or zero-width, although Unicode files them under letters, marks or symbols.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\uffa0"
    "\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)


def code_point(character: str) -> str:
    return f"U+{ord(character):04X}"


def _spell(found: re.Match[str]) -> str:
    character = found[0]
    hidden = unicodedata.category(character)[0] in "CZ" or _BLANK.match(character)
    return f"<{code_point(character)}>" if hidden else character


def visible(string: str) -> str:
    """Leaves tabs, line feeds and ordinary spaces as they are."""
    return _SUSPECT.sub(_spell, string)


def visible_blanks(string: str) -> str:
    return visible(string).replace(" ", "·").replace("\t", "→")


def shorten(string: str, limit: int) -> str:
    return string if len(string) <= limit else string[: limit - 1] + "…"


def label(string: str, limit: int = 200) -> str:
    """Someone else's words, made fit for one line of an interface."""
    return visible(shorten(" ".join(string[: 2 * limit].split()), limit))
