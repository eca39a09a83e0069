"""Sends a call to the reviewer that serves its files."""

import contextlib
import os
from typing import Any

from redline.bridge.client import Client, Lost, Unreachable
from redline.bridge.registry import Entry, entries
from redline.review.calls import Caller, new_id, unknown_proposal
from redline.review.record import Record
from redline.review.reply import Refusal, Reply
from redline.workspace.fence import in_project, no_editor
from redline.workspace.paths import holders, overlap


class Router:
    def __init__(self) -> None:
        self.client = Client()

    async def read(self, caller: Caller, arguments: dict[str, Any]) -> Reply:
        try:
            return await self._send("read", caller, [arguments["file_path"]], arguments)
        except Lost:
            raise Refusal("no_editor", "The reviewer stopped answering. Try again.") from None

    async def propose(
        self, method: str, caller: Caller, spelled: list[str], arguments: dict[str, Any]
    ) -> Reply:
        # Chosen here, so that the outcome can be looked up if the reviewer dies.
        proposal_id = new_id()
        try:
            return await self._send(
                method, caller, spelled, {**arguments, "new_proposal_id": proposal_id}
            )
        except Lost:
            if record := stored(proposal_id, caller):
                return record.reply
            raise Refusal(
                "no_editor",
                "The reviewer stopped before it answered, so the edit may or may not have "
                "landed. Once it is back, read the file before you resend anything.",
            ) from None

    async def wait(self, caller: Caller, arguments: dict[str, Any]) -> Reply:
        silent = False
        for entry in entries():
            if overlap(entry.folders, caller.roots):
                try:
                    reply = await self.client.call(entry, "wait", caller, arguments)
                except (Unreachable, Lost):
                    # A reviewer that still listens but does not answer may yet apply it.
                    silent |= await self.client.reachable(entry) or entry in entries()
                    continue
                if reply.fields.get("code") != "unknown_proposal":
                    return reply
        record = stored(arguments["proposal_id"], caller)
        if silent and not (record and record.final):
            raise Refusal("no_editor", "The reviewer is not answering. Call wait again later.")
        if record is None:
            raise unknown_proposal(arguments["proposal_id"])
        return record.reply

    async def serves(self, path: str) -> bool:
        """Whether a running reviewer has this canonical path in its folders."""
        for entry in entries():
            if holders(path, entry.folders) and await self.client.reachable(entry):
                return True
        return False

    async def _send(
        self, method: str, caller: Caller, spelled: list[str], arguments: dict[str, Any]
    ) -> Reply:
        paths = _in_project(spelled, caller)
        serving = [e for e in entries() if any(holders(path, e.folders) for path in paths)]
        if len(serving) > 1:
            serving = await self._ranked(serving, caller, paths)
        for entry in serving:
            with contextlib.suppress(Unreachable):
                return await self.client.call(entry, method, caller, arguments)
        raise no_editor(paths[0])

    async def _ranked(self, serving: list[Entry], caller: Caller, paths: list[str]) -> list[Entry]:
        """Unsaved changes win, then serving more of the files, then the deepest folder."""
        ranks = []
        for entry in serving:
            depths = [len(found[0]) for path in paths if (found := holders(path, entry.folders))]
            with contextlib.suppress(Unreachable, Lost):
                reply = await self.client.call(entry, "unsaved", caller, {"paths": paths})
                unsaved = {str(file["file"]) for file in reply.files}
                rank = len(unsaved), len(depths), max(depths), entry.name != "terminal"
                ranks.append((rank, unsaved, entry))
        ranks.sort(key=lambda ranked: ranked[0], reverse=True)
        if elsewhere := sorted({path for _, unsaved, _ in ranks for path in unsaved - ranks[0][1]}):
            raise Refusal(
                "invalid_request",
                f"{os.path.basename(elsewhere[0])} has unsaved changes in another window than "
                "the other files. Send its edits in a call of their own.",
            )
        return [entry for _, _, entry in ranks]


def _in_project(spelled: list[str], caller: Caller) -> list[str]:
    """The paths to route by. If only some are bad, the reviewer lists them with the rest."""
    paths, refusals = [], []
    for each in dict.fromkeys(spelled):
        try:
            paths.append(in_project(each, caller))
        except Refusal as refusal:
            refusals.append(refusal)
    if not paths:
        raise refusals[0]
    return paths


def stored(proposal_id: str, caller: Caller) -> Record | None:
    """The history's record, if it is about the caller's project."""
    from redline.workspace.history import History  # Most calls never need SQLite.

    record = History().get(proposal_id)
    return record if record and all(holders(p, caller.roots) for p in record.paths) else None
