"""The review in standard LSP alone: code lenses, code actions and hovers."""

import re
from collections.abc import Callable, Iterator

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from redline.lsp import wire
from redline.lsp.drawing import Drawn, drawn
from redline.lsp.editor import Editor
from redline.review.proposal import Proposal
from redline.text.visible import label

MAX_HOVER_LINES = 200


def register(server: LanguageServer, editor: Editor) -> Callable[[], None]:
    """Returns the call that tells the client that the queue has changed."""

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    def code_lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
        seen: set[Proposal] = set()
        return [
            types.CodeLens(_range(hunk), command)
            for hunk in drawn(editor, params.text_document.uri)
            for command in _commands(hunk, seen)
        ]

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION)
    def code_actions(params: types.CodeActionParams) -> list[types.Command]:
        if params.context.only:  # "Fix all" on save must never accept a proposal.
            return []
        seen: set[Proposal] = set()
        lines = params.range.start.line, params.range.end.line
        return [
            command
            for hunk in drawn(editor, params.text_document.uri, *lines)
            for command in _commands(hunk, seen)
        ]

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def hover(params: types.HoverParams) -> types.Hover | None:
        line = params.position.line
        hunks = drawn(editor, params.text_document.uri, line, line)[:5]
        markdown = "\n\n".join(map(_markdown, hunks))
        return (
            types.Hover(types.MarkupContent(types.MarkupKind.Markdown, markdown)) if hunks else None
        )

    announced: set[Proposal] = set()

    def refresh() -> None:
        shown = editor.queue.shown()
        for proposal in shown:
            if proposal not in announced:
                editor.client.say(_announcement(proposal), types.MessageType.Info)
        announced.clear()
        announced.update(shown)
        if editor.client.refreshes_lenses:
            server.workspace_code_lens_refresh(None)

    return refresh


def _announcement(proposal: Proposal) -> str:
    paths = label(", ".join(file.path for file in proposal.files), 300)
    return f"{proposal.caller.agent} proposes {proposal.id}, a change to {paths}"


def _range(hunk: Drawn) -> types.Range:
    return types.Range(types.Position(**hunk.range["start"]), types.Position(**hunk.range["end"]))


def _commands(drawn_hunk: Drawn, seen: set[Proposal]) -> Iterator[types.Command]:
    """For the hunk, and for its whole proposal the first time that comes up."""
    proposal, _, hunk = drawn_hunk.place
    warning = f" ({'; '.join(proposal.warnings)})" if proposal.warnings else ""
    for verb, command in (("Accept", wire.ACCEPT), ("Reject", wire.REJECT)):
        title = f"{verb} edit from {proposal.caller.agent}" + warning * (verb == "Accept")
        yield types.Command(title, command, arguments=[proposal.id, {"hunks": [hunk.id]}])
    if proposal.size > 1 and proposal not in seen:
        seen.add(proposal)
        for verb, command in (("Accept", wire.ACCEPT), ("Reject", wire.REJECT)):
            yield types.Command(f"{verb} all {proposal.size}", command, arguments=[proposal.id])


def _markdown(hunk: Drawn) -> str:
    """All of it in one fence that nothing inside can close."""
    proposal = hunk.place.proposal
    about = [proposal.caller.agent, proposal.description, *proposal.warnings]
    lines = ["# " + ": ".join(filter(None, about))]
    for sign, side in (("-", hunk.preview.removed), ("+", hunk.preview.added)):
        lines += [sign + "".join(span.text for span in line) for line in side[:MAX_HOVER_LINES]]
        lines += [f"# and {len(side) - MAX_HOVER_LINES} more"] * (len(side) > MAX_HOVER_LINES)
    body = "\n".join(lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}diff\n{body}\n{fence}"
