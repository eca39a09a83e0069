"""Finds the place that a failed search most likely meant. Its cost is a few searches."""

import re
from difflib import SequenceMatcher
from itertools import islice

from redline.text.search import occurrences
from redline.text.text import Text, to_bytes, to_str
from redline.text.words import tokens

MIN_SCORE = 55
PLACES_PER_CLUE = 8
# Longer needles are compared by their start, and answered in whole lines.
MAX_COMPARED = 2000


def nearest(text: Text, data: bytes, needle: bytes) -> tuple[int, int] | None:
    """The range most like `needle`, if any is like it. `data` is `text.lf()`."""
    windows = {
        _window(text, needle, at, needle.find(clue))
        for clue in _clues(needle)
        for at in islice(occurrences(data, clue, overlapping=False), PLACES_PER_CLUE)
    }
    if not windows:
        return None
    score, _, start, end = max(
        (_score(needle, data[start:end]), -start, start, end) for start, end in windows
    )
    if score < MIN_SCORE:
        return None
    return _fit(text, needle, start, end) if len(needle) <= MAX_COMPARED else (start, end)


def _clues(needle: bytes) -> set[bytes]:
    """Parts of the needle, one of which is probably free of the mistake."""
    head = needle[:MAX_COMPARED]
    half, quarter = len(head) // 2, len(head) // 4
    parts = [head[:half], head[half:], head[quarter:half], head[half : half + quarter]]
    lines = sorted(head.split(b"\n"), key=len)[-3:]
    words = sorted(dict.fromkeys(re.findall(rb"[\w\x80-\xff]+", head)), key=len)[-4:]
    return {clue.strip() for clue in [*parts, *lines, *words]} - {b""}


def _window(text: Text, needle: bytes, at: int, within: int) -> tuple[int, int]:
    """The lines that the needle would cover if its byte `within` were at `at`."""
    line, reach = text.line_at(at), len(needle) + 40
    start = text.line_start(max(0, line - needle.count(b"\n", 0, within)))
    end = text.line_end(line + needle.count(b"\n", within, len(needle) - 1))
    return (
        text.character_start(max(start, at - within - reach)),
        text.character_start(min(end, at - within + 2 * reach)),
    )


def _score(needle: bytes, window: bytes) -> float:
    from rapidfuzz import fuzz  # Slow to import, and not needed to start.

    wanted, found = (
        " ".join(part[:MAX_COMPARED].decode(errors="ignore").lower().split())
        for part in (needle, window)
    )
    whole = fuzz.ratio(wanted, found)
    if len(wanted) > 200 or len(found) <= len(wanted):
        return whole
    return 0.9 * fuzz.partial_ratio(wanted, found) + 0.1 * whole


def _fit(text: Text, needle: bytes, start: int, end: int) -> tuple[int, int]:
    """Moves the window's edges to where the needle's are, so that `new_string` still fits."""
    if b"\n" in needle:  # The needle may have left out a line or two.
        first, last = text.line_at(start), text.line_at(end)
        start = text.character_start(max(text.line_start(max(0, first - 2)), start - 200))
        end = text.character_start(min(text.line_start(last + 3), end + 200))
    wanted, found = tokens(to_str(needle)), tokens(to_str(text.slice(start, end)))
    matcher = SequenceMatcher(None, wanted, found, autojunk=False)
    runs = matcher.get_matching_blocks()[:-1]
    solid = [run for run in runs if "".join(wanted[run.a : run.a + run.size]).strip()]
    if not solid:
        return start, end
    head, tail = solid[0], solid[-1]
    left = head.b - _extent(wanted[: head.a][::-1], found[: head.b][::-1])
    right = tail.b + tail.size + _extent(wanted[tail.a + tail.size :], found[tail.b + tail.size :])
    start += len(to_bytes("".join(found[:left])))
    return start, start + len(to_bytes("".join(found[left:right])))


def _extent(wanted: list[str], found: list[str]) -> int:
    """How many of `found` stand in for the unmatched `wanted`, both read outwards."""
    breaks, taken = wanted.count("\n"), 0
    rest = wanted[::-1].index("\n") if breaks else len(wanted)
    for token in found:
        if breaks:
            breaks -= token == "\n"
        elif rest and token != "\n":
            rest -= 1
        else:
            break
        taken += 1
    return taken
