"""Finds the pending hunks in part of a document, laid out for drawing."""

from heapq import nsmallest
from typing import NamedTuple

from redline.lsp.editor import Editor
from redline.lsp.ranges import to_ranges
from redline.lsp.wire import Json
from redline.review.queue import Place
from redline.text.preview import Preview, preview

MAX_DRAWN = 200


class Drawn(NamedTuple):
    place: Place
    range: Json
    preview: Preview


def drawn(
    editor: Editor, uri: str, first: int = 0, last: int = 2**31, margin: int = 0
) -> list[Drawn]:
    """The hunks in lines `first` to `last` and, while there is room, those within `margin`."""
    buffer = editor.buffers.by_uri.get(uri)
    if buffer is None or buffer.drifted:
        return []
    text = buffer.text
    start, end = text.line_start(max(0, first - margin)), text.line_end(last + margin)
    top = text.line_start(first)
    near = (
        (change, place)
        for place in editor.queue.places(buffer.path)
        if (change := place.hunk.change).end >= start
        and change.start <= end
        and place.file.text.reads_as(text)
    )
    found = nsmallest(MAX_DRAWN, near, key=lambda pair: (pair[0].end < top, pair[0].start))
    found.sort(key=lambda pair: pair[0].start)
    ranges = to_ranges(text, [change[:2] for change, _ in found], editor.client.units)
    return [
        Drawn(place, span, preview(text, change))
        for (change, place), span in zip(found, ranges, strict=True)
    ]
