"""Finds the pending hunks in part of a document, laid out for drawing."""

from heapq import nsmallest
from typing import NamedTuple

from redline.lsp.ranges import to_ranges
from redline.lsp.reviewer import EditorReviewer
from redline.lsp.wire import Json
from redline.review.operation import Hunk, Operation
from redline.review.plan import present_text
from redline.review.queue import Place
from redline.text.preview import Preview, preview
from redline.text.visible import label

MAX_DRAWN = 200


class Drawn(NamedTuple):
    place: Place
    range: Json
    preview: Preview
    moves_to: str  # for the hunk that moves the file, its new name


def drawn(
    editor: EditorReviewer, uri: str, first: int = 0, last: int = 2**31, margin: int = 0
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
        if (change := place.operation.change(place.hunk)).end >= start
        and change.start <= end
        and present_text(place.operation).reads_as(text)
    )
    found = nsmallest(MAX_DRAWN, near, key=lambda pair: (pair[0].end < top, pair[0].start))
    found.sort(key=lambda pair: pair[0].start)
    ranges = to_ranges(text, [change[:2] for change, _ in found], editor.client.units)
    return [
        Drawn(place, span, preview(text, change), moves_to(editor, place.operation, place.hunk))
        for (change, place), span in zip(found, ranges, strict=True)
    ]


def moves_to(editor: EditorReviewer, operation: Operation, hunk: Hunk | None) -> str:
    moves = operation.target and hunk is operation.whole and hunk and hunk.state == "pending"
    return label(editor.rules.name(operation.target)) if moves else ""
