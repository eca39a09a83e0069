"""Runs the terminal reviewer until the developer quits or the process is told to stop."""

import asyncio
import contextlib
import signal
from collections.abc import Callable

from rich.console import Console
from rich.text import Text

from redline.bridge.host import Host
from redline.review.outcome import Outcome
from redline.review.queue import Queue
from redline.review.settings import Settings
from redline.text.visible import visible
from redline.workspace.fence import Fence
from redline.workspace.locker import Locker
from redline.workspace.reviewer import DiskReviewer

MAX_NAMED = 5
_COLOURS = {"accepted": "green", "rejected": "red"}


async def review(folder: str, settings: Settings, *, interactive: bool) -> int:
    console = Console(highlight=False, soft_wrap=True)
    queue, rules, locker = Queue(), Fence((folder,), settings), Locker()

    def say(message: str, style: str = "yellow") -> None:
        console.print(Text(visible(message), style))

    def announce(outcome: Outcome) -> None:
        proposal = outcome.proposal
        names = [rules.name(each.path) for each in proposal.operations[:MAX_NAMED]]
        if more := len(proposal.operations) - len(names):
            names.append(f"and {more:,} more")
        how = " automatically" if proposal.automatic else ""
        line = f"{proposal.id}  {outcome.status}{how}  {proposal.caller.agent}  {', '.join(names)}"
        say(line, _COLOURS.get(outcome.status, "yellow"))

    host = Host("terminal", queue, DiskReviewer(queue, rules, locker, say), locker)
    host.decisions.closing.on_outcome = announce
    try:
        if not await host.start():
            return 1
        auto = f", accepting {' '.join(settings.auto_accept)}" if settings.auto_accept else ""
        hint = " Press q to quit." if interactive else ""
        say(f"Reviewing edits in {folder}{auto}.{hint}", "dim")
        if interactive:
            from redline.terminal.screen import Screen

            work = asyncio.create_task(Screen(console, host.context, host.decisions).run())
        else:
            work = asyncio.create_task(_unattended(queue, say))
        with contextlib.suppress(NotImplementedError):  # on Windows
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, work.cancel)
        await asyncio.wait([work])
        if not work.cancelled():
            work.result()
        if waiting := len(queue.shown()):
            say(f"Still pending, for the next reviewer of this folder: {waiting}.", "dim")
        return 0
    finally:
        await host.stop()


async def _unattended(queue: Queue, say: Callable[[str], None]) -> None:
    """Only the developer decides, so what the globs do not cover stays pending."""
    changed = asyncio.Event()
    queue.on_change = changed.set
    changed.set()
    seen: set[str] = set()
    while await changed.wait():
        changed.clear()
        before, seen = seen, {proposal.id for proposal in queue.shown()}
        for proposal_id in seen - before:
            say(f"{proposal_id}  pending: it needs a decision, and there is no terminal to ask")
