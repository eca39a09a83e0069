"""The commands through which the developer decides."""

from typing import Any

from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from redline.lsp import wire
from redline.lsp.buffers import path_of
from redline.lsp.editor import Editor
from redline.lsp.wire import Json
from redline.review.applying import Choice
from redline.review.calls import Caller
from redline.review.desk import Desk
from redline.review.planning import Amendment
from redline.review.proposal import Proposal
from redline.review.reply import Refusal
from redline.text.text import Text
from redline.workspace.history import History


def register(server: LanguageServer, editor: Editor, desk: Desk, history: History) -> None:
    queue = editor.queue

    @server.command(wire.ACCEPT)
    async def accept(*arguments: Any) -> Json:
        decision = _decision(editor, *arguments)
        return {"applied": bool(decision and await desk.decisions.accept(*decision))}

    @server.command(wire.REJECT)
    async def reject(*arguments: Any) -> None:
        if decision := _decision(editor, *arguments):
            await desk.decisions.reject(*decision)

    @server.command(wire.TRUST)
    def trust(agent: str, trusted: bool) -> None:
        (queue.trusted.add if trusted else queue.trusted.discard)(agent)
        queue.on_change()

    @server.command(wire.REVERT)
    async def revert(proposal_id: str) -> Json | None:
        try:
            reply = await desk.revert(
                Caller("You", list(editor.folders)), proposal_id, wait_seconds=0
            )
        except Refusal as refusal:
            editor.tell(refusal.message)
            return None
        return {"id": reply.fields["id"]}

    @server.command(wire.CLEAR_HISTORY)
    def clear_history() -> None:
        history.clear()
        queue.on_change()


def _decision(
    editor: Editor, proposal_id: object = None, options: Json | None = None
) -> tuple[Proposal, Choice] | None:
    """None if the proposal is already decided, as after a double click."""
    if not isinstance(proposal_id, str):
        raise JsonRpcInvalidParams("The first argument must be a proposal id.")
    proposal = editor.queue.proposals.get(proposal_id)
    if proposal is None:
        return None
    options = options or {}
    try:
        # An empty or mistaken selection must never widen to the whole proposal.
        hunks = frozenset(options["hunks"]) if "hunks" in options else None
        path = (path_of(options["uri"]) or "") if "uri" in options else None
        files = {file.path: file for file in proposal.files}
        amendments = {}
        for sent in options.get("amendments", ()):
            file = files[path_of(sent["uri"]) or ""]
            amendments[file.path] = Amendment(
                file.amending_from[sent["base"]], Text.of(sent["text"])
            )
        return proposal, Choice(hunks, path, str(options.get("note") or ""), amendments)
    except (TypeError, KeyError, AttributeError):
        raise JsonRpcInvalidParams("The second argument does not fit this proposal.") from None
