"""Standard input as an asyncio stream, on any platform.

pygls and the MCP SDK each hand every line to a thread pool and back, which costs more than a
small edit does.
"""

import asyncio
import contextlib
import os
import sys
import threading


def standard_input() -> asyncio.StreamReader:
    loop, descriptor = asyncio.get_running_loop(), sys.stdin.fileno()
    reader = asyncio.StreamReader(limit=sys.maxsize // 2)

    def read() -> bytes:
        try:
            return os.read(descriptor, 2**16)
        except OSError:
            return b""

    def when_readable() -> None:
        if data := read():
            reader.feed_data(data)
        else:
            loop.remove_reader(descriptor)
            reader.feed_eof()

    def in_a_thread() -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            while data := read():
                loop.call_soon_threadsafe(reader.feed_data, data)
            loop.call_soon_threadsafe(reader.feed_eof)

    try:
        loop.add_reader(descriptor, when_readable)
    except (NotImplementedError, OSError):  # on Windows, or for a file
        threading.Thread(target=in_a_thread, daemon=True).start()
    return reader
