"""Waits on a condition that nothing announces."""

import asyncio
import inspect
import time


async def until(condition, seconds=15):
    """Returns the condition's first truthy value. It may be a coroutine function."""
    deadline = time.monotonic() + seconds
    while True:
        value = condition()
        if value := await value if inspect.isawaitable(value) else value:
            return value
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        await asyncio.sleep(0.01)
