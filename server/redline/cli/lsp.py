"""`redline lsp`."""

import argparse


def configure(_name: str, parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="accepted because clients pass it")


def run(_name: str, _options: argparse.Namespace) -> int:
    from redline.lsp.server import serve

    serve()
    return 0
