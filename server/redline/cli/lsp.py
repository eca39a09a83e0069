"""`redline lsp`."""

import argparse
import asyncio

from redline.cli.loading import long_lived


def configure(_name: str, parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="accepted because clients pass it")


def run(_name: str, _options: argparse.Namespace) -> int:
    with long_lived():
        from redline.lsp.server import serve

    asyncio.run(serve())
    return 0
