"""Asks the editor for a document's errors and warnings."""

import asyncio
from collections.abc import Awaitable

from redline.lsp import wire
from redline.lsp.client import EditorClient
from redline.lsp.documents.buffers import Buffer
from redline.review.problems import Problem
from redline.review.reply import Refusal
from redline.text.text import Text

DIAGNOSTICS_SECONDS = 3.0


def problems_in(
    client: EditorClient, buffer: Buffer, *, fresh: bool
) -> Awaitable[list[Problem] | None]:
    """Asks at once, so that the answer is about the text as it is now."""
    answer = client.ask(wire.DIAGNOSTICS, {"uri": buffer.uri, "fresh": fresh}, DIAGNOSTICS_SECONDS)
    return asyncio.create_task(_problems(answer, buffer.text))


async def _problems(answer: Awaitable[list[wire.Json] | None], text: Text) -> list[Problem] | None:
    def line_text(line: int) -> bytes:
        start = text.line_start(line)
        return text.slice(start, min(text.line_end(line), start + 200))

    try:
        found = await answer
    except Refusal:
        return None
    if found is None:
        return None
    return [
        Problem(p["severity"], p["message"], p["source"], p["line"], line_text(p["line"]))
        for p in found
    ]
