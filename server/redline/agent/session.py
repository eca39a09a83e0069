"""Runs an agent's tool calls, whether they came over MCP or from the command line."""

from typing import Any

from redline.agent.tools import TOOLS, checked
from redline.bridge.router import Router
from redline.review.calls import Caller
from redline.review.limits import DEFAULT_WAIT_SECONDS
from redline.review.reply import Refusal, Reply


class Session:
    def __init__(self, wait_seconds: float = DEFAULT_WAIT_SECONDS) -> None:
        self.router = Router()
        self._wait_seconds = wait_seconds

    async def call(self, caller: Caller, name: str, given: object) -> Reply:
        try:
            if name not in TOOLS:
                raise Refusal("invalid_request", f"The tools are {', '.join(TOOLS)}. Use one.")
            return await self._call(caller, name, checked(TOOLS[name].parameters, given))
        except Refusal as refusal:
            return refusal.reply

    async def _call(self, caller: Caller, name: str, arguments: dict[str, Any]) -> Reply:
        if name == "read":
            return await self.router.read(caller, arguments)
        arguments.setdefault("wait_seconds", self._wait_seconds)
        if name == "wait":
            return await self.router.wait(caller, arguments)
        if name == "write":
            return await self.router.propose(name, caller, [arguments["file_path"]], arguments)
        options = {k: arguments.pop(k) for k in arguments.keys() & {"description", "wait_seconds"}}
        edits = arguments.get("edits") or [arguments]
        paths = [edit["file_path"] for edit in edits]
        return await self.router.propose("edit", caller, paths, {"edits": edits, **options})
