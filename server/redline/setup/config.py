"""An agent's configuration file: reads it, and changes its text in memory."""

import contextlib
from collections.abc import Iterator
from typing import Any, Protocol

from redline.review.reply import Refusal
from redline.setup.formats import jsonc, lines, toml, whole
from redline.setup.setting import Format, Setting, SetupError
from redline.workspace.disk import read_bytes

_BOM = "\ufeff"


class Syntax(Protocol):
    """Each raises ValueError for text that it cannot handle."""

    def holds(self, text: str, setting: Setting) -> bool: ...

    def put(self, text: str, setting: Setting) -> tuple[str, str | None]:
        """Also gives the text that the setting displaced."""

    def take(self, text: str, setting: Setting, was: str | None) -> str: ...


_SYNTAXES: dict[Format, Syntax] = {"json": jsonc, "toml": toml, "lines": lines, "whole": whole}


class Config:
    def __init__(self, path: str) -> None:
        self.path = path
        with blaming(path):
            self.original = read_bytes(path)
        text = (self.original or b"").decode(errors="surrogateescape")
        self.text = text.removeprefix(_BOM)
        self._bom = _BOM if text.startswith(_BOM) else ""

    def encoded(self) -> bytes:
        return (self._bom + self.text).encode(errors="surrogateescape")

    def holds(self, setting: Setting) -> bool:
        with blaming(self.path):
            return _SYNTAXES[setting.format].holds(self.text, setting)

    def put(self, setting: Setting) -> str | None:
        with blaming(self.path):
            self.text, was = _SYNTAXES[setting.format].put(self.text, setting)
        return was

    def take(self, setting: Setting, was: str | None) -> None:
        with blaming(self.path):
            self.text = _SYNTAXES[setting.format].take(self.text, setting, was)


def load(path: str) -> Any:
    """What a JSON or TOML file says. A missing file says nothing."""
    with blaming(path):
        return (toml.load if path.endswith(".toml") else jsonc.load)(Config(path).text)


@contextlib.contextmanager
def blaming(path: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise SetupError(f"{path}: {error}.") from None
    except OSError as error:
        raise SetupError(f"{error.filename or path}: {error.strerror}.") from None
    except Refusal as refusal:
        # Its last sentence is advice for an agent.
        raise SetupError(refusal.message.rpartition(". ")[0] + ".") from None
