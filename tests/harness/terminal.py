"""Runs `redline review`, with or without a terminal."""

import asyncio
import contextlib
import os

import pexpect

from tests.harness.programs import REDLINE


@contextlib.asynccontextmanager
async def auto_accepting(root, *arguments, glob="**", **options):
    process = await asyncio.create_subprocess_exec(
        *(REDLINE, "review", root, "--auto-accept", glob, *arguments),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        **options,
    )
    assert b"Reviewing edits in" in await process.stdout.readline()
    draining = asyncio.create_task(process.stdout.read())
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.terminate()
        await asyncio.gather(process.wait(), draining)


@contextlib.contextmanager
def on_a_terminal(root, *arguments, **env):
    child = pexpect.spawn(
        REDLINE,
        ["review", str(root), *arguments],
        env=os.environ | {"TERM": "xterm-256color", "PROMPT_TOOLKIT_NO_CPR": "1"} | env,
        encoding="utf-8",
        timeout=15,
    )
    child.delaybeforesend = None
    with child:
        child.expect("Press q to quit")
        yield child
