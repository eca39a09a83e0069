"""Works out the changes that an accept makes. Previews come from the same hunks."""

from collections.abc import Iterable
from typing import NamedTuple

from redline.review.proposal import FileChange, Hunk
from redline.text.change import Change, Shift, coalesce
from redline.text.diff import differences, trimmed
from redline.text.text import Text


class Amendment(NamedTuple):
    """The developer was shown `base` with the proposal applied, and left it as `text`."""

    base: Text
    text: Text


def changes_of(hunks: Iterable[Hunk]) -> list[Change]:
    changes = []
    trims: dict[tuple[bytes, bytes], list[Change]] = {}  # replace_all repeats one pair
    for hunk in hunks:
        pair, at = (hunk.old, hunk.proposed.data), hunk.match.start + hunk.offset
        if pair not in trims:
            trims[pair] = list(trimmed(*pair))
        changes += [Change(at + start, at + end, data) for start, end, data in trims[pair]]
    return coalesce(changes)


def proposed_text(file: FileChange) -> Text:
    """The file as it would be with its pending hunks accepted."""
    return file.text.replace(file.text.with_eol(changes_of(file.having("pending"))))


def amended_changes(file: FileChange, amendment: Amendment) -> list[Change] | None:
    """The amendment carried to the current text, or None if that changed in the same places."""
    if file.creates:
        return [Change(0, 0, amendment.text.raw())]
    shift = Shift(differences(amendment.base, file.text))
    changes = []
    for start, end, data in differences(amendment.base, amendment.text):
        distance = shift.of(start, end)
        if distance is None:
            return None
        changes.append(Change(start + distance, end + distance, data))
    return coalesce(changes)
