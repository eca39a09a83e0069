"""`redline revert`."""

import argparse
import asyncio
import contextlib

from redline.bridge.router import Router, stored
from redline.cli.common import add_caller_options, caller_from, report, seconds
from redline.review.calls import unknown_proposal
from redline.review.limits import DEFAULT_WAIT_SECONDS
from redline.review.reply import Refusal, Reply


def configure(_name: str, parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("id", help="the proposal, as redline log lists it")
    add("--wait-seconds", type=seconds, default=DEFAULT_WAIT_SECONDS, metavar="N")
    add("--json", action="store_true", help="print the reply as one JSON object")
    add_caller_options(parser, "command line")


def run(_name: str, options: argparse.Namespace) -> int:
    try:
        reply = asyncio.run(_revert(options))
    except Refusal as refusal:
        reply = refusal.reply
    return report(reply, as_json=options.json)


async def _revert(options: argparse.Namespace) -> Reply:
    caller, router = caller_from(options), Router()
    record = stored(options.id, caller)
    if record is None:
        raise unknown_proposal(options.id)
    arguments = {"proposal_id": record.id, "wait_seconds": options.wait_seconds}
    with contextlib.closing(router.client):
        return await router.propose("revert", caller, record.paths, arguments)
