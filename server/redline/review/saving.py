"""Saves a file whose hunks are decided, and counts what save actions do to them as theirs."""

from redline.review.context import Context
from redline.review.landing import taken_in
from redline.review.operation import Operation
from redline.review.pieces import claimed
from redline.review.reply import as_refusal
from redline.review.undo import without_accepts
from redline.text.change import Change, Shift, clusters
from redline.text.diff import differences, line_changes
from redline.text.text import Text
from redline.text.trail import GUESSED, PINNED, Trail


async def save(context: Context, operation: Operation) -> None:
    with await context.locks.acquire([operation.path]):
        trail, text = operation.trail, operation.text
        try:
            why = await context.reviewer.save(operation.path, lambda: without_accepts(operation))
        except Exception as error:
            why = as_refusal(error).message
        operation.unsaved_because = why
        if why or operation.text.reads_as(text):
            return
        # The disk tells the save actions' changes from keystrokes that came after them.
        if saved := (await context.reviewer.glance([operation.path], lazily=False)).get(
            operation.path
        ):
            _take_in(operation, trail, text, saved.disk.text)


def _take_in(operation: Operation, trail: Trail, text: Text, saved: Text) -> None:
    """So that a revert finds a formatted hunk as it was left, and takes the formatting back too."""
    lines = Shift(_lines_of_pieces(trail, text))
    made = line_changes(text.lf(), saved.lf())
    near = [change for change in made if lines.of(change.start, change.end) is None]
    if not near:
        return
    step = max(piece.step for piece in operation.pieces)
    pieces = list(claimed(trail, text, operation.pieces, near, (), step))
    trail = taken_in(operation, trail, pieces)
    rest = differences(text.replace(near), operation.text)
    operation.advance(trail.followed(rest, GUESSED), operation.text, exists=operation.exists)


def _lines_of_pieces(trail: Trail, text: Text) -> list[Change]:
    spans = [
        (text.line_start(text.line_at(at)), text.line_start(text.line_at(max(at, end - 1)) + 1))
        for at, mark in trail.placed()
        if mark.by == PINNED
        for end in [at + len(mark.data)]
    ]
    return [Change(start, end, b"") for start, end, _ in clusters((*s, None) for s in spans)]
