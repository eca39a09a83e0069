"""Single keys and lines from the terminal, read without blocking the reviewer."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.input import create_input
from prompt_toolkit.keys import Keys

QUIT = "q"


@contextlib.contextmanager
def listening(on_key: Callable[[str], None]) -> Iterator[None]:
    source = create_input()

    def read() -> None:
        for press in source.read_keys():
            if press.key in (Keys.ControlC, Keys.ControlD):
                on_key(QUIT)
            elif not isinstance(press.key, Keys):  # Pastes and arrows decide nothing.
                on_key(press.key)
        if source.closed:
            on_key(QUIT)

    with source.raw_mode(), source.attach(read):
        yield


async def ask(question: str) -> str | None:
    """None if the developer backs out."""
    try:
        return await PromptSession[str]().prompt_async(question)
    except (KeyboardInterrupt, EOFError):
        return None


async def edit(content: bytes, suffix: str) -> bytes | None:
    """The content as saved in the developer's editor, or None if it was not saved."""
    import click

    try:
        return await asyncio.to_thread(click.edit, content, extension=suffix)
    except click.ClickException:
        return None
