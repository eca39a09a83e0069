"""Converts between the two coordinate systems.

- An offset counts UTF-8 bytes from the start of a `Text`, with every line break as one byte.
- A position is a line and a column, both from 0. The column counts UTF-8, UTF-16 or UTF-32 code
  units, whichever the editor chose.

Both directions take sorted input and walk each line once, so that many places on one long line
cost no more than the line.
"""

import codecs
from collections.abc import Iterable

from redline.text.text import Text, inside_character, to_bytes, to_str

Position = tuple[int, int]


def to_positions(text: Text, offsets: Iterable[int], units: str) -> list[Position]:
    positions = []
    line, line_end, at, column = 0, -1, 0, 0
    for offset in offsets:
        if offset > line_end:
            line = text.line_at(offset)
            line_end, at, column = text.line_end(line), text.line_start(line), 0
        column += _width(text.slice(at, offset), units)
        at = offset
        positions.append((line, column))
    return positions


def to_offsets(text: Text, positions: Iterable[Position], units: str) -> list[int]:
    """A column past the line's end means the end. Raises ValueError for one inside a character."""
    offsets = []
    current, line_end, at, walked = -1, 0, 0, 0
    for line, column in positions:
        if line != current:
            current, line_end, at, walked = line, text.line_end(line), text.line_start(line), 0
        if count := column - walked:
            at += _size(text.slice(at, min(line_end, at + 4 * count)), count, units)
        walked = column
        offsets.append(at)
    return offsets


def _width(data: bytes, units: str) -> int:
    if units == "utf-8" or data.isascii():
        return len(data)
    string = to_str(data)
    return len(string) if units == "utf-32" else len(_utf16(string)) // 2


def _size(data: bytes, count: int, units: str) -> int:
    """How many bytes the first `count` units of `data` take."""
    if units == "utf-8" or data.isascii():
        if inside_character(data, count):
            raise ValueError("the position is inside a character")
        return min(count, len(data))
    string = codecs.utf_8_decode(data, "surrogatepass", False)[0][:count]
    if units == "utf-16":
        head = _utf16(string)[: 2 * count].decode("utf-16-le", "surrogatepass")
        if not string.startswith(head):
            raise ValueError("the position is inside a character")
        string = head
    return len(to_bytes(string))


def _utf16(string: str) -> bytes:
    return string.encode("utf-16-le", "surrogatepass")
