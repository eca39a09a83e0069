"""`redline mcp`."""

import argparse
import asyncio

from redline.agent.session import Session
from redline.cli.common import add_caller_options, caller_from, seconds
from redline.cli.loading import long_lived
from redline.review.limits import DEFAULT_WAIT_SECONDS


def configure(_name: str, parser: argparse.ArgumentParser) -> None:
    add_caller_options(parser, "")
    parser.add_argument(
        "--wait-seconds",
        type=seconds,
        default=DEFAULT_WAIT_SECONDS,
        metavar="N",
        help="how long a call waits for a decision unless it says otherwise (default: %(default)s)",
    )


def run(_name: str, options: argparse.Namespace) -> int:
    with long_lived():
        from redline.agent.mcp_server import serve

    asyncio.run(serve(Session(options.wait_seconds), caller_from(options)))
    return 0
