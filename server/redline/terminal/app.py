"""Runs the terminal reviewer until the developer quits or the process is told to stop."""

import asyncio
import contextlib
import signal
from collections.abc import Callable

from rich.console import Console
from rich.text import Text

from redline.bridge.listener import Listener
from redline.review.desk import Desk
from redline.review.proposal import Proposal
from redline.review.queue import Queue
from redline.review.settings import Settings
from redline.text.visible import visible
from redline.workspace.files import Files
from redline.workspace.history import History
from redline.workspace.paths import relative

_COLOURS = {"accepted": "green", "rejected": "red"}


async def review(folder: str, settings: Settings, *, interactive: bool) -> None:
    console = Console(highlight=False, soft_wrap=True)

    def say(message: str, style: str = "yellow") -> None:
        console.print(Text(visible(message), style))

    def announce(proposal: Proposal) -> None:
        status = proposal.outcome.result().status
        names = ", ".join(relative(file.path, folder) for file in proposal.files)
        how = " automatically" if proposal.automatic else ""
        line = f"{proposal.id}  {status}{how}  {proposal.caller.agent}  {names}"
        say(line, _COLOURS.get(status, "yellow"))

    files = Files((folder,), settings, say)
    files.queue.on_outcome = announce
    desk = Desk(files, History())
    if interactive:
        from redline.terminal.screen import Screen

        work = asyncio.create_task(Screen(console, desk.decisions, folder).run())
    else:
        work = asyncio.create_task(_unattended(files.queue, say))
    with contextlib.suppress(NotImplementedError):  # on Windows
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, work.cancel)
    listener = Listener("terminal", desk.answer)
    try:
        await listener.start(files.folders)
        auto = f", accepting {' '.join(settings.auto_accept)}" if settings.auto_accept else ""
        say(f"Reviewing edits in {folder}{auto}." + " Press q to quit." * interactive, "dim")
        await asyncio.wait([work])
        if not work.cancelled():
            work.result()
    finally:
        listener.stop()


async def _unattended(queue: Queue, say: Callable[[str], None]) -> None:
    """Only the developer decides, so what the globs do not cover stays pending."""
    changed = asyncio.Event()
    queue.on_change = changed.set
    seen: set[str] = set()
    while await changed.wait():
        changed.clear()
        before, seen = seen, {proposal.id for proposal in queue.shown()}
        for proposal_id in seen - before:
            say(f"{proposal_id}  pending: it needs a decision, and there is no terminal to ask")
