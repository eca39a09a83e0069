"""Draws a hunk in the terminal. Text from files and agents is never read as markup."""

from rich.text import Text

from redline.review.notices import Namer, warnings
from redline.review.operation import Kind
from redline.review.plan import present_text
from redline.review.queue import Place
from redline.review.reply import counted
from redline.text.preview import Span, preview
from redline.text.text import to_str
from redline.text.visible import visible

CONTEXT_LINES = 2
CONTEXT_BYTES = 200
KEYS = {
    "y": "accept this hunk",
    "n": "reject this hunk",
    "a": "accept the whole proposal",
    "d": "reject the whole proposal",
    "f": "accept this file",
    "x": "reject this file",
    "r": "reject this hunk, with a reason",
    "R": "reject the whole proposal, with a reason",
    "m": "accept this hunk, with a note",
    "M": "accept the whole proposal, with a note",
    "e": "amend this file in $EDITOR, then accept it",
    "j": "next hunk",
    "k": "previous hunk",
    "t": "accept from this agent until you press s",
    "s": "stop accepting from agents",
    "q": "quit",
}


def hunk(place: Place, name: Namer, waiting: int) -> Text:
    proposal, operation, shown = place
    text = present_text(operation)
    view = preview(text, operation.change(shown))
    if shown is not operation.whole:
        where = f":{view.line + 1}"
    elif operation.target:
        where = f" (move to {visible(name(operation.target))})"
    else:
        where = " (new file)" if operation.kind is Kind.CREATE else " (to be deleted)"
    out = Text.assemble(
        "\n",
        (proposal.caller.agent, "bold cyan"),
        f"  {proposal.description}" if proposal.description else "",
        (f"  [{counted(waiting, 'proposal')} waiting]\n", "dim"),
        (visible(name(operation.path)), "bold"),
        where,
        (f"  hunk {shown.id} of {proposal.size}\n", "dim"),
    )
    for warning in warnings(proposal, name):
        out.append(f"Warning: {warning}\n", "bold yellow")
    after = view.line + len(view.removed)
    width = len(str(after + CONTEXT_LINES))

    def context(first: int, end: int) -> None:
        for line in range(max(0, first), min(end, text.line_count)):
            start = text.line_start(line)
            stop = text.character_start(min(text.line_end(line), start + CONTEXT_BYTES))
            out.append(f"{line + 1:>{width}}   {visible(to_str(text.slice(start, stop)))}\n", "dim")

    def changed(number: str, sign: str, spans: list[Span], colour: str) -> None:
        out.append(f"{number:>{width}} {sign} ", colour)
        for span in spans:
            out.append(span.text, f"reverse {colour}" if span.stressed else colour)
        out.append("\n")

    if shown is not operation.whole:
        context(view.line - CONTEXT_LINES, view.line)
    for number, spans in enumerate(view.removed, view.line + 1):
        changed(str(number), "-", spans, "red")
    for spans in view.added:
        changed("", "+", spans, "green")
    if shown is not operation.whole:
        context(after, after + CONTEXT_LINES)
    more = "  [a] accept all  [d] reject all" if proposal.size > 1 else ""
    out.append(f"[y] accept  [n] reject  [r] reject with a reason{more}  [?] more", "bold")
    return out


def keys() -> Text:
    return Text("\n".join(f"  {key}  {action}" for key, action in KEYS.items()))
