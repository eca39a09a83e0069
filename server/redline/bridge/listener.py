"""A reviewer's end of the bridge.

After the secrets are exchanged, each line is one JSON call and gets one JSON reply. A caller
cancels its call by closing the connection, which also covers a caller that is killed.
"""

import asyncio
import contextlib
import hmac
import json
import logging
import os
import sys
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from redline.bridge.client import Client
from redline.bridge.registry import FOLDER, Entry, entries
from redline.review.calls import Caller, new_id
from redline.review.limits import MAX_REQUEST_BYTES
from redline.review.reply import Refusal, Reply
from redline.workspace.home import private_folder

MAX_SOCKET_PATH = 100
KNOCK_SECONDS = 5
logger = logging.getLogger(__name__)

Answer = Callable[[str, Caller, dict[str, Any]], Awaitable[Reply]]


class Listener:
    def __init__(self, name: str, answer: Answer) -> None:
        self._entry = Entry(new_id(), name, [])
        self._answer = answer
        self._server: asyncio.Server | None = None
        self._sweeping: asyncio.Task[None] | None = None  # The loop holds tasks only weakly.

    async def start(self, folders: Sequence[str]) -> None:
        path = os.path.join(private_folder(FOLDER), f"{self._entry.id}.sock")
        limit = MAX_REQUEST_BYTES
        if sys.platform != "win32" and len(os.fsencode(path)) <= MAX_SOCKET_PATH:
            self._server = await asyncio.start_unix_server(self._serve, path, limit=limit)
            self._entry.address = path
        else:
            self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0, limit=limit)
            self._entry.address = self._server.sockets[0].getsockname()[1]
        self._sweeping = asyncio.create_task(_sweep(entries()))
        self.publish(folders)

    def publish(self, folders: Sequence[str]) -> None:
        self._entry.folders = list(folders)
        if self._server:
            self._entry.publish()

    def stop(self) -> None:
        self._entry.remove()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        call: asyncio.Task[None] | None = None
        with contextlib.suppress(OSError, EOFError, ValueError, asyncio.CancelledError):
            async with asyncio.timeout(KNOCK_SECONDS):
                knock = await reader.readexactly(len(self._entry.knock))
            if hmac.compare_digest(knock, self._entry.knock.encode()):
                writer.write(self._entry.answer.encode())
                while (line := await reader.readline()) and (call is None or call.done()):
                    call = asyncio.create_task(self._call(line, writer))
        if call:
            call.cancel()
        writer.close()

    async def _call(self, line: bytes, writer: asyncio.StreamWriter) -> None:
        try:
            call = json.loads(line)
            reply = await self._answer(call["method"], Caller(**call["caller"]), call["arguments"])
        except Refusal as refusal:
            reply = refusal.reply
        except Exception as error:
            logger.exception("a call failed")
            reply = Refusal(
                "invalid_request",
                f"The reviewer could not handle this call ({type(error).__name__}). Check the "
                "arguments; if they are right, ask the developer to run `redline doctor`.",
            ).reply
        writer.write(json.dumps(vars(reply)).encode() + b"\n")


async def _sweep(others: list[Entry]) -> None:
    """Connecting removes a killed reviewer's entry, which every call would otherwise read."""
    with contextlib.closing(Client()) as client:
        for entry in others:
            await client.reachable(entry)
