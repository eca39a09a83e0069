"""LSP ranges, as JSON, to and from offsets."""

from collections.abc import Iterable

from redline.lsp.wire import Json
from redline.text.positions import Position, to_offsets, to_positions
from redline.text.text import Text


def to_ranges(text: Text, spans: Iterable[tuple[int, int]], units: str) -> list[Json]:
    """The spans may come in any order, and may overlap."""
    spans = list(spans)
    offsets = sorted({edge for span in spans for edge in span})
    points = {
        offset: {"line": line, "character": column}
        for offset, (line, column) in zip(offsets, to_positions(text, offsets, units), strict=True)
    }
    return [{"start": points[start], "end": points[end]} for start, end in spans]


def position_of(point: Json) -> Position:
    """Raises ValueError, TypeError or KeyError if it is malformed."""
    line, column = point["line"], point["character"]
    if type(line) is not int or type(column) is not int or line < 0 or column < 0:
        raise ValueError("not a position")
    return line, column


def offset_of(text: Text, point: Json, units: str) -> int:
    return to_offsets(text, [position_of(point)], units)[0]
