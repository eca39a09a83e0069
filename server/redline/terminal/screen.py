"""Shows one hunk at a time, and turns keys into decisions."""

import asyncio
import time

from rich.console import Console
from rich.text import Text as Styled

from redline.review.accept import Choice
from redline.review.context import Context
from redline.review.decisions import Decisions
from redline.review.queue import Place
from redline.terminal import render
from redline.terminal.amending import amend
from redline.terminal.keyboard import INTERRUPT, Keyboard
from redline.text.visible import visible

# When one hunk takes the place of another unasked, a key this soon was meant for the old one.
SETTLE_SECONDS = 0.5
_ACCEPTING, _REJECTING, _WORDED, _WHOLE, _FILE = "yafmM", "ndxrR", "rRmM", "adRM", "fx"


class Screen:
    def __init__(self, console: Console, context: Context, decisions: Decisions) -> None:
        self._console = console
        self._decisions = decisions
        self._context, self._queue = context, context.queue
        self._keyboard = Keyboard()
        # A key with the hunk that was on the screen, or "" when the queue has changed.
        self._events: asyncio.Queue[tuple[str, Place | None]] = asyncio.Queue()
        self._place: Place | None = None
        self._deaf_until = 0.0
        self._typed_ahead: str | None = None  # not None while a key is being acted on
        self._queue.on_change = lambda: self._events.put_nowait(("", None))

    async def run(self) -> None:
        with self._keyboard.listening(self._pressed):
            self._draw(asked=False)
            while (event := await self._events.get())[0] not in ("q", INTERRUPT):
                key, place = event
                if key:
                    await self._act(key, place)
                    self._typed_ahead = None
                self._draw(asked=bool(key))

    def _pressed(self, key: str) -> None:
        if self._typed_ahead is not None and key != INTERRUPT:
            self._typed_ahead += key  # It may start a reason, but must not decide an unseen hunk.
        elif key in ("q", INTERRUPT) or time.monotonic() > self._deaf_until:
            self._typed_ahead = ""
            self._events.put_nowait((key, self._place))

    def _draw(self, *, asked: bool) -> None:
        last = self._place
        if last and self._is_open(last):
            return
        places = list(self._queue.places())
        later = (
            p for p in places if last and p.proposal is last.proposal and p.hunk.id > last.hunk.id
        )
        if last and last.hunk.state in ("stale", "withdrawn"):
            self._say(f"That hunk is now {last.hunk.state}.")
        if last and places and not asked:
            self._deaf_until = time.monotonic() + SETTLE_SECONDS
        self._show(next(later, places[0] if places else None))

    def _is_open(self, place: Place) -> bool:
        return place.hunk.state == "pending" and place.proposal.id in self._queue.proposals

    def _show(self, place: Place | None) -> None:
        self._place = place
        if place:
            name = self._context.reviewer.rules.name
            self._console.print(render.hunk(place, name, len(self._queue.shown())))

    async def _act(self, key: str, place: Place | None) -> None:
        if key == "s":
            self._queue.trusted.clear()
            self._say("Every agent's edits are reviewed again.")
        elif place is None or not self._is_open(place):
            return
        elif key in _ACCEPTING + _REJECTING:
            await self._decide(place, key)
        elif key in "jk" and place in (places := list(self._queue.places())):
            self._show(places[(places.index(place) + (1 if key == "j" else -1)) % len(places)])
        elif key == "e":
            await amend(self._context, self._decisions, self._keyboard, place)
        elif key == "t":
            self._queue.trusted.add(place.proposal.caller.agent)
            self._say(f"Accepting new edits from {place.proposal.caller.agent}. Press s to stop.")
        elif key == "?":
            self._console.print(render.keys())

    async def _decide(self, place: Place, key: str) -> None:
        accepting = key in _ACCEPTING
        question = "Note: " if accepting else "Reason: "
        note = await self._keyboard.ask(question, self._typed_ahead or "") if key in _WORDED else ""
        if note is None:
            return self._show(place)
        hunks = None if key in _WHOLE + _FILE else frozenset([place.hunk.id])
        choice = Choice(hunks, place.operation.path if key in _FILE else None, note)
        decide = self._decisions.accept if accepting else self._decisions.reject
        await decide(place.proposal, choice)

    def _say(self, message: str) -> None:
        self._console.print(Styled(visible(message), "yellow"))
