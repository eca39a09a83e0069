"""What an accept changed, kept so that it can be taken back from a text that has moved on."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from redline.review.record import Spot, Undo
from redline.review.reply import Refusal
from redline.text.change import Change
from redline.text.search import occurrences
from redline.text.text import Text, to_bytes, to_lf, to_str

CONTEXT_BYTES = 80
# A step with more changes is kept without context, and can be undone only from its own result.
MAX_WITH_CONTEXT = 10_000


class Step(NamedTuple):
    before: Text
    changes: list[Change]
    after: Text


def undo_of(path: str, created: bool, step: Step) -> Undo:
    after, spots, growth = step.after, [], 0
    reach = CONTEXT_BYTES if len(step.changes) <= MAX_WITH_CONTEXT else 0
    for change in step.changes:
        new = to_lf(change.data)
        # A change that joined a CR to an LF leaves later offsets a byte out.
        start = after.character_start(change.start + growth)
        end = after.character_start(start + len(new))
        left = after.slice(after.character_start(start - reach), start) if reach else b""
        right = after.slice(end, after.character_start(end + reach)) if reach else b""
        old = step.before.slice(change.start, change.end)
        spots.append(Spot(start, to_str(left), to_str(new), to_str(right), to_str(old)))
        growth += change.growth
    return Undo(path, created, after.digest, spots)


def undone(text: Text, undo: Undo) -> Text:
    """`text` without the step. Refuses if later work has touched the lines that it changed."""
    unmoved = text.digest == undo.digest
    starts = [spot.offset for spot in undo.spots] if unmoved else _find(text, undo)
    changes = sorted(
        Change(start, start + len(to_bytes(spot.new)), to_bytes(spot.old))
        for start, spot in zip(starts, undo.spots, strict=True)
    )
    if any(first.end > second.start for first, second in pairwise(changes)):
        raise _moved_on(undo)
    return text.replace(changes)


def _find(text: Text, undo: Undo) -> Iterator[int]:
    if len(undo.spots) > MAX_WITH_CONTEXT:
        raise _moved_on(undo)
    data, shift = text.lf(), None
    for spot in undo.spots:
        # Most spots have moved as far as the one before, which spares a search.
        left, rest = to_bytes(spot.left), to_bytes(spot.new + spot.right)
        if shift is None or not data.startswith(left + rest, spot.offset + shift - len(left)):
            if (start := _search(data, spot)) is None:
                raise _moved_on(undo)
            shift = start - spot.offset
        yield spot.offset + shift


def _search(data: bytes, spot: Spot) -> int | None:
    for left, right in _surroundings(spot):
        needle = to_bytes(left + spot.new + right)
        found = list(islice(occurrences(data, needle, overlapping=True), 2))
        if needle.strip() and len(found) == 1:
            return found[0] + len(to_bytes(left))
    return None


def _surroundings(spot: Spot) -> list[tuple[str, str]]:
    """From all that was kept down to the rest of the spot's own lines."""
    lefts = spot.left, spot.left[spot.left.rfind("\n") + 1 :]
    rights = spot.right, "".join(spot.right.partition("\n")[:2])
    return [(left, right) for left in lefts for right in rights]


def _moved_on(undo: Undo) -> Refusal:
    return Refusal(
        "stale_version",
        f"{undo.path} has changed where this edit was made, so reverting it could erase later "
        "work. Take it back by hand; redline log shows its diff.",
    )
