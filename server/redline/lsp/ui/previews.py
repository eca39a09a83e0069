"""The `redline/*` messages for a client that draws the review itself."""

from collections import Counter
from collections.abc import Callable

from pygls.lsp.server import LanguageServer

from redline.bridge.host import Host
from redline.lsp import wire
from redline.lsp.documents.buffers import path_of
from redline.lsp.ranges import offset_of, to_ranges
from redline.lsp.reviewer import EditorReviewer
from redline.lsp.ui.drawing import Drawn, drawn, moves_to
from redline.lsp.wire import Json
from redline.review import notices
from redline.review.operation import Kind, Operation
from redline.review.plan import present_text
from redline.review.proposal import Proposal
from redline.review.queue import Place
from redline.review.reply import Refusal
from redline.text.preview import changed_lines
from redline.text.visible import label

MAX_ADDED_LINES = 300
HISTORY_LENGTH = 50


def register(server: LanguageServer, editor: EditorReviewer, host: Host) -> Callable[[], None]:
    """Returns the call that tells the client that the queue has changed."""
    queue = editor.queue

    @server.feature(wire.HUNKS)
    def hunks(params: Json) -> Json:
        lines = params["firstLine"], params["lastLine"], params.get("margin", 0)
        found = drawn(editor, params["uri"], *lines)
        buffer = editor.buffers.by_uri.get(params["uri"])
        return {"version": buffer and buffer.version, "hunks": [_hunk(editor, h) for h in found]}

    @server.feature(wire.STEP)
    async def step(params: Json) -> Json | None:
        if place := _step(editor, params):  # Its file may have gone since the last poll.
            await host.context.look([place.operation.path], lazily=True)
            place = _step(editor, params)
        if place is None:
            return None
        proposal, operation, hunk = place
        start, end, _ = operation.change(hunk)
        [span] = to_ranges(present_text(operation), [(start, end)], editor.client.units)
        uri = editor.documents.uri(operation.path)
        return {"proposal": proposal.id, "hunk": hunk.id, "uri": uri, "range": span}

    @server.feature(wire.HISTORY)
    async def decisions(_params: Json) -> list[Json]:
        try:
            records = await host.recorder.latest(editor.rules.folders, HISTORY_LENGTH)
        except Refusal as refusal:
            editor.tell(refusal.message)
            return []
        return [record.summary() for record in records]

    def refresh() -> None:
        proposals = [_proposal(editor, proposal) for proposal in queue.shown()]
        editor.client.notify(wire.QUEUE, {"proposals": proposals, "trusted": sorted(queue.trusted)})

    return refresh


def _proposal(editor: EditorReviewer, proposal: Proposal) -> Json:
    return {
        "id": proposal.id,
        "agent": proposal.caller.agent,
        "description": proposal.description,
        "warnings": notices.warnings(proposal, editor.rules.name),
        "size": proposal.size,
        "intact": not proposal.has("stale"),
        "files": [_file(editor, each) for each in proposal.operations if each.having("pending")],
    }


def _file(editor: EditorReviewer, operation: Operation) -> Json:
    pending = operation.having("pending")
    removed = added = 0
    for (old, new), count in Counter((h.old, h.proposed.data) for h in pending).items():
        _, before, after = changed_lines(old, new)
        if old:
            removed += count * len(before)
        if new:
            added += count * len(after)
    return {
        "uri": editor.documents.uri(operation.path),
        "origin": editor.documents.uri(operation.origin),
        "openAs": [buffer.uri for buffer in editor.buffers.all_of(operation.path)],
        "name": label(editor.rules.name(operation.path)),
        "creates": operation.kind is Kind.CREATE,
        "deletes": operation.kind is Kind.DELETE,
        "movesTo": moves_to(editor, operation, operation.whole),
        "blocked": label(notices.blockage(operation, editor.rules.name), 300),
        "amending": operation.draft is not None,
        "hunks": len(pending),
        "added": added,
        "removed": removed,
    }


def _hunk(editor: EditorReviewer, hunk: Drawn) -> Json:
    view = hunk.preview
    ranges = to_ranges(
        present_text(hunk.place.operation), [swap[:2] for swap in view.swaps], editor.client.units
    )
    return {
        "proposal": hunk.place.proposal.id,
        "id": hunk.place.hunk.id,
        "range": hunk.range,
        "line": view.line,
        "removed": len(view.removed),
        "added": view.added[:MAX_ADDED_LINES],
        "omitted": max(0, len(view.added) - MAX_ADDED_LINES),
        "inline": view.inline,
        "movesTo": hunk.moves_to,
        "swaps": [
            {"range": span, "text": swap.new, "hidden": swap.hidden}
            for span, swap in zip(ranges, view.swaps, strict=True)
        ],
    }


def _step(editor: EditorReviewer, params: Json) -> Place | None:
    """The hunk after (1), at or after (0), or before (-1) a position, going round all files."""
    places = list(editor.queue.places())
    if not places:
        return None
    # Decided files keep their turn, so that the review goes on from them.
    paths = dict.fromkeys(o.path for each in editor.queue.shown() for o in each.operations)
    order = {path: rank for rank, path in enumerate(paths)}
    here, path = (-1, 0), path_of(params.get("uri") or "")
    if path in order:
        buffer = editor.buffers.by_uri.get(params["uri"])
        at = offset_of(buffer.text, params["position"], editor.client.units) if buffer else 0
        here = order[path], at
    direction = params["direction"]

    def distance(place: Place) -> tuple[bool, int, int]:
        spot = order[place.operation.path], place.operation.change(place.hunk).start
        if direction < 0:
            return spot >= here, -spot[0], -spot[1]
        return (spot <= here if direction else spot < here), *spot

    return min(places, key=distance)
