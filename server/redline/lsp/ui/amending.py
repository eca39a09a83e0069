"""Gives an editor the proposed text, and keeps what the developer is making of it."""

import contextlib

from pygls.lsp.server import LanguageServer

from redline.bridge.host import Host
from redline.lsp import wire
from redline.lsp.documents.buffers import path_of
from redline.lsp.wire import Json
from redline.review.operation import Amendment, Operation
from redline.review.plan import proposed_text
from redline.review.proposal import Proposal
from redline.text.text import Text, to_str


def register(server: LanguageServer, host: Host) -> None:
    queue = host.context.queue
    assert isinstance(server.protocol, wire.Protocol)

    @server.feature(wire.PROPOSED)
    async def proposed(params: Json) -> Json | None:
        await host.expect(params["proposal"])
        proposal = queue.proposals.get(params["proposal"])
        if not (proposal and (operation := operation_at(proposal, params["uri"]))):
            return None
        base = proposed_text(operation)
        offer = {"text": to_str(base.raw())}
        if params.get("toAmend"):
            if operation.draft:
                base, offer["draft"] = operation.draft.base, to_str(operation.draft.text.raw())
            operation.amending_from[base.digest] = base
        return {"base": base.digest, **offer}

    def draft(params: Json) -> None:
        proposal = queue.proposals.get(params["proposal"])
        if proposal and (operation := operation_at(proposal, params["uri"])):
            had = operation.draft is not None
            with contextlib.suppress(KeyError):  # from a base that this server never gave
                operation.draft = None if params["text"] is None else amendment(operation, params)
            host.context.shelf.keep(proposal)
            if had != (operation.draft is not None):
                queue.on_change()

    server.protocol.take_over(wire.DRAFT, draft)


def operation_at(proposal: Proposal, uri: str) -> Operation | None:
    """The file may have been renamed since the editor was told of it."""
    path, operations = path_of(uri), proposal.operations
    found = (each for each in operations if each.path == path)
    return next(found, None) or next((each for each in operations if each.origin == path), None)


def amendment(operation: Operation, sent: Json) -> Amendment:
    """Raises KeyError if its base is not known."""
    bases = operation.amending_from
    if sent["base"] not in bases:  # It was given before a restart.
        for text in (proposed_text(operation), *(operation.draft[:1] if operation.draft else ())):
            if text.digest == sent["base"]:
                bases[text.digest] = text
    base = bases[sent["base"]]
    return Amendment(base, Text.of(sent["text"]))
