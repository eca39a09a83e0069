"""Single keys, lines and whole texts from the terminal, read without blocking the reviewer."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator

import click
from prompt_toolkit import PromptSession
from prompt_toolkit.input import create_input
from prompt_toolkit.keys import Keys

INTERRUPT = "\x03"


class Keyboard:
    def __init__(self) -> None:
        self._input = create_input()

    @contextlib.contextmanager
    def listening(self, on_key: Callable[[str], None]) -> Iterator[None]:
        def read() -> None:
            for press in self._input.read_keys():
                if press.key in (Keys.ControlC, Keys.ControlD):
                    on_key(INTERRUPT)
                elif not isinstance(press.key, Keys):  # Pastes and arrows decide nothing.
                    on_key(press.key)
            if self._input.closed:
                on_key(INTERRUPT)

        with self._input.raw_mode(), self._input.attach(read):
            yield

    async def ask(self, question: str, typed_ahead: str) -> str | None:
        """None if the developer backs out."""
        try:
            return await PromptSession[str]().prompt_async(question, default=typed_ahead)
        except (KeyboardInterrupt, EOFError):
            return None

    async def edit(self, path: str) -> None:
        """Returns once the developer's editor has ended, however it did."""
        with (
            self._input.detach(),
            self._input.cooked_mode(),
            contextlib.suppress(click.ClickException),
        ):
            await asyncio.to_thread(click.edit, filename=path)
