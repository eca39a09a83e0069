"""Turns exact replacements, or a whole new text, into matches and hunks."""

from collections.abc import Callable
from itertools import islice

from redline.review import explain
from redline.review.calls import Edit
from redline.review.limits import MAX_REPLACEMENTS
from redline.review.proposal import Hunk, Match
from redline.review.reply import Refusal
from redline.text.change import Change
from redline.text.diff import places
from redline.text.search import Haystack
from redline.text.text import Text, to_bytes, to_lf


def strings(edit: Edit) -> tuple[bytes, bytes]:
    return to_lf(to_bytes(edit.old_string)), to_lf(to_bytes(edit.new_string))


def carries_line_numbers(old: bytes, new: bytes) -> bool:
    numbered = explain.LINE_NUMBER.search
    return b"\t" in new and bool(numbered(new)) and not numbered(old)


def too_many_replacements() -> Refusal:
    return Refusal(
        "too_large",
        f"A proposal can make {MAX_REPLACEMENTS:,} replacements at most. Split it into several.",
    )


class Matcher:
    """Matches one call's edits to one text."""

    def __init__(self, text: Text, needles: list[bytes]) -> None:
        self._text = text
        self._haystack = Haystack(text.lf(), needles)

    def matches(
        self, old: bytes, new: bytes, replace_all: bool, explaining: Callable[[], bool]
    ) -> list[Match]:
        """`explaining` says whether a miss is worth the cost of a full explanation."""
        if not old:
            raise Refusal(
                "empty_old_string",
                "old_string is empty. To insert, put the neighbouring text in both old_string "
                "and new_string. To create a file or fill an empty one, use write.",
            )
        if old == new:
            raise Refusal(
                "no_change",
                "old_string and new_string are the same, line endings aside. Put the text you "
                "want in new_string.",
            )
        found = self._haystack.find(old, overlapping=not replace_all)
        starts = list(islice(found, MAX_REPLACEMENTS + 1 if replace_all else 2))
        if not starts:
            if explaining():
                raise explain.not_found(self._text, self._haystack.data, old, new)
            raise Refusal("not_found", "")
        if len(starts) > 1 and not replace_all:
            if explaining():
                raise explain.ambiguous(self._text, self._haystack.data, old)
            raise Refusal("ambiguous", "")
        if len(starts) > MAX_REPLACEMENTS:
            raise too_many_replacements()
        parts = [(start, old[start:end], data) for start, end, data in places(old, new)]
        return [_match(start, len(old), parts) for start in starts]


def rewrite(old: bytes, new: bytes) -> list[Match]:
    """Each changed place is a match of its own, so typing elsewhere leaves it pending."""
    changes = places(old, new)
    if not changes:
        raise Refusal("no_change", "The file already has this content. There is nothing to do.")
    if len(changes) > MAX_REPLACEMENTS:
        raise too_many_replacements()
    return [_match(start, end - start, [(0, old[start:end], data)]) for start, end, data in changes]


def whole(old: bytes, new: bytes) -> list[Match]:
    """One hunk for a file that is created or deleted, even an empty one."""
    return [_match(0, len(old), [(0, old, new)])]


def _match(start: int, size: int, parts: list[tuple[int, bytes, bytes]]) -> Match:
    match = Match(start, start + size)
    match.hunks = [
        Hunk(match, offset, old, Change(start + offset, start + offset + len(old), new))
        for offset, old, new in parts
    ]
    return match
