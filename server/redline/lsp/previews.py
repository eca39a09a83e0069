"""The `redline/*` messages for a client that draws the review itself."""

import os
import sqlite3
from collections import Counter
from collections.abc import Callable
from itertools import islice

from pygls.lsp.server import LanguageServer

from redline.lsp import wire
from redline.lsp.buffers import path_of
from redline.lsp.drawing import Drawn, drawn
from redline.lsp.editor import Editor
from redline.lsp.ranges import offset_of, to_ranges
from redline.lsp.wire import Json
from redline.review.planning import proposed_text
from redline.review.proposal import FileChange, Proposal
from redline.review.queue import Place
from redline.text.preview import changed_lines
from redline.text.text import to_lf, to_str
from redline.text.visible import label
from redline.workspace.history import History
from redline.workspace.paths import holders, relative

MAX_ADDED_LINES = 300
HISTORY_LENGTH = 50


def register(server: LanguageServer, editor: Editor, history: History) -> Callable[[], None]:
    """Returns the call that tells the client that the queue has changed."""
    queue = editor.queue

    @server.feature(wire.HUNKS)
    def hunks(params: Json) -> Json:
        lines = params["firstLine"], params["lastLine"], params.get("margin", 0)
        found = drawn(editor, params["uri"], *lines)
        buffer = editor.buffers.by_uri.get(params["uri"])
        return {"version": buffer and buffer.version, "hunks": [_hunk(editor, h) for h in found]}

    @server.feature(wire.STEP)
    def step(params: Json) -> Json | None:
        place = _step(editor, params)
        if place is None:
            return None
        proposal, file, hunk = place
        [span] = to_ranges(file.text, [hunk.change[:2]], editor.client.units)
        return {"proposal": proposal.id, "uri": editor.documents.uri(file.path), "range": span}

    @server.feature(wire.PROPOSED)
    def proposed(params: Json) -> Json | None:
        proposal, path = queue.proposals.get(params["proposal"]), path_of(params["uri"])
        for file in proposal.files if proposal else ():
            if file.path == path:
                if params.get("toAmend"):
                    file.amending_from[file.text.digest] = file.text
                return {"base": file.text.digest, "text": to_str(proposed_text(file).raw())}
        return None

    @server.feature(wire.HISTORY)
    def decisions(_params: Json) -> list[Json]:
        try:
            records = list(islice(history.latest(editor.folders), HISTORY_LENGTH))
        except (sqlite3.Error, OSError) as error:
            editor.tell(f"The history cannot be read: {error}.")
            return []
        return [record.summary() for record in records]

    def refresh() -> None:
        proposals = [_proposal(editor, proposal) for proposal in queue.shown()]
        editor.client.notify(wire.QUEUE, {"proposals": proposals, "trusted": sorted(queue.trusted)})

    return refresh


def _proposal(editor: Editor, proposal: Proposal) -> Json:
    return {
        "id": proposal.id,
        "agent": proposal.caller.agent,
        "description": proposal.description,
        "warnings": proposal.warnings,
        "size": proposal.size,
        "intact": not proposal.has("stale"),
        "files": [_file(editor, file) for file in proposal.files if file.having("pending")],
    }


def _file(editor: Editor, file: FileChange) -> Json:
    pending = file.having("pending")
    removed = added = 0
    for (old, new), count in Counter((h.old, h.proposed.data) for h in pending).items():
        _, before, after = changed_lines(old, to_lf(new))
        removed += count * len(before) * bool(old)
        added += count * len(after) * bool(new)
    folder = next(iter(holders(file.path, editor.folders)), os.path.dirname(file.path))
    return {
        "uri": editor.documents.uri(file.path),
        "openAs": [buffer.uri for buffer in editor.buffers.all_of(file.path)],
        "name": label(relative(file.path, folder)),
        "creates": file.creates,
        "deletes": file.deletes,
        "hunks": len(pending),
        "added": added,
        "removed": removed,
    }


def _hunk(editor: Editor, hunk: Drawn) -> Json:
    view = hunk.preview
    ranges = to_ranges(hunk.place.file.text, [swap[:2] for swap in view.swaps], editor.client.units)
    return {
        "proposal": hunk.place.proposal.id,
        "id": hunk.place.hunk.id,
        "range": hunk.range,
        "line": view.line,
        "removed": len(view.removed),
        "added": view.added[:MAX_ADDED_LINES],
        "omitted": max(0, len(view.added) - MAX_ADDED_LINES),
        "inline": view.inline,
        "swaps": [
            {"range": span, "text": swap.new, "hidden": swap.hidden}
            for span, swap in zip(ranges, view.swaps, strict=True)
        ],
    }


def _step(editor: Editor, params: Json) -> Place | None:
    """The hunk after (1), at or after (0), or before (-1) a position, going round all files."""
    places = list(editor.queue.places())
    if not places:
        return None
    # Decided files keep their turn, so that the review goes on from them.
    paths = dict.fromkeys(file.path for each in editor.queue.shown() for file in each.files)
    order = {path: rank for rank, path in enumerate(paths)}
    here, path = (-1, 0), path_of(params.get("uri") or "")
    if path in order:
        buffer = editor.buffers.by_uri.get(params["uri"])
        at = offset_of(buffer.text, params["position"], editor.client.units) if buffer else 0
        here = order[path], at
    direction = params["direction"]

    def distance(place: Place) -> tuple[bool, int, int]:
        spot = order[place.file.path], place.hunk.change.start
        if direction < 0:
            return spot >= here, -spot[0], -spot[1]
        return (spot <= here if direction else spot < here), *spot

    return min(places, key=distance)
