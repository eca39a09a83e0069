"""Tunes the garbage collector for the commands that keep running."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def long_lived() -> Iterator[None]:
    """What is imported inside lives until exit, so the collector need never look at it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        # At the default, a proposal with very many hunks is scanned over and over as it is built.
        gc.set_threshold(50_000)
        gc.enable()
