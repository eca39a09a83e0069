"""Standard input as an asyncio stream, on any platform.

pygls and the MCP SDK each hand every line to a thread pool and back, which costs more than a
small edit does. One thread that passes on whatever has arrived costs one hand-over for each burst.
"""

import asyncio
import contextlib
import os
import sys
import threading


def standard_input() -> asyncio.StreamReader:
    loop = asyncio.get_running_loop()
    reader = asyncio.StreamReader(limit=sys.maxsize // 2)

    def pump() -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            with contextlib.suppress(OSError):
                while data := os.read(sys.stdin.fileno(), 2**16):
                    loop.call_soon_threadsafe(reader.feed_data, data)
            loop.call_soon_threadsafe(reader.feed_eof)

    threading.Thread(target=pump, daemon=True).start()
    return reader
