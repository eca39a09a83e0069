"""Words what became of a proposal, for its agent."""

import os
from collections import Counter

from redline.review.catch_up import READ_AGAIN, catch_up, diff_room
from redline.review.problems import Problem
from redline.review.proposal import FileChange, Hunk, Proposal, State
from redline.review.reply import Fields, Reply, Status, counted, yes_no
from redline.review.snapshot import Snapshot, Versions
from redline.text.unified import unified
from redline.text.visible import shorten

MAX_OWN_DIFF_BYTES = 1_000
MAX_LISTED = 10

NUMBERED = (
    "Warning: the new text seems to carry read's line number prefixes. They are not part of the "
    "file; leave them out."
)
_FATES: dict[State, str] = {
    "rejected": "Rejected",
    "stale": "Not applied, because the text changed during review",
    "withdrawn": "Not applied",
    "accepted": "Applied",
}

# For each file that has a checker: its new problems, or None if they were not ready.
Findings = dict[FileChange, list[Problem] | None]


def pending(proposal: Proposal) -> Reply:
    said = [
        f"The developer has not finished deciding. Call wait with proposal_id={proposal.id} for "
        "the outcome. Do not make this change in another way."
    ]
    if proposal.has("accepted"):
        said.append("Some hunks are already applied.")
    if proposal.rebased:
        said.append("Your version was old, so the edit was carried over these changes:")
        room = diff_room(proposal.caller, len(proposal.files))
        for file in proposal.files:
            news = catch_up(Versions(), file.base, Snapshot(file.path, file.text), room)
            said += _titled(proposal, file, [news.diff or news.gap])
    return _reply("pending", proposal, {}, said)


def interrupted(proposal: Proposal, *, applying: bool) -> Reply:
    """What holds if the reviewer stops now."""
    if applying:
        said = f"The reviewer stopped while applying this, so it may have landed. {READ_AGAIN}"
        return Reply("refused", {"code": "no_editor", "id": proposal.id}, said)
    if proposal.has("accepted"):
        said = f"The reviewer stopped with only some hunks accepted. {READ_AGAIN}"
        return _reply("partial", proposal, {}, [said, *_fates(proposal), *_words(proposal)])
    said = "The reviewer stopped before a decision. Nothing was applied; send the edit again."
    return _reply("withdrawn", proposal, {}, [said, *_words(proposal)])


def concluded(
    proposal: Proposal, versions: Versions, numbers: dict[str, int], findings: Findings
) -> Reply:
    """`numbers` has the editor's version of each file that the agent may still read."""
    states = Counter(hunk.state for hunk in proposal.hunks())
    failure = proposal.failure
    said = _words(proposal)
    status: Status
    fields: Fields = {}
    if states["accepted"]:
        status = "accepted" if len(states) == 1 else "partial"
        fields["replacements"] = len({h.match for h in proposal.hunks() if h.state == "accepted"})
        if status == "partial":
            fields["hunks"] = f"{states['accepted']}/{proposal.size}"
            said = [*([failure.message] if failure else []), *said, *_fates(proposal)]
    elif failure:
        fields = {**failure.reply.fields, "id": proposal.id}
        return Reply("refused", fields, "\n".join([failure.message, *said]))
    elif states["rejected"]:
        lead = "The developer rejected this, and nothing was applied. Do not resend it unchanged."
        return _reply("rejected", proposal, {}, [lead, *said])
    elif states["withdrawn"]:
        return _reply("withdrawn", proposal, {}, ["The call was cancelled. Nothing was applied."])
    else:
        status = "refused"
        said.insert(
            0,
            "The text that you matched changed during review, so nothing was applied. Allow for "
            "the changes and, if the edit still makes sense, resend it.",
        )
    files: list[Fields] = []
    for file in proposal.files:
        line, lines = _report(proposal, file, versions, numbers.get(file.path), findings)
        files.append({"file": file.path, **line})
        said += _titled(proposal, file, lines)
    if len(files) == 1:
        line = files.pop()
        del line["file"]
        fields = {key: line[key] for key in line.keys() & {"version"}} | fields | line
    reply = _reply(status, proposal, fields, said)
    reply.files = files
    if status == "refused":
        reply.fields = {"code": "stale_version", **fields, **reply.fields}
    return reply


def _reply(status: Status, proposal: Proposal, fields: Fields, said: list[str]) -> Reply:
    flags: Fields = {"rebased": "yes"} if proposal.rebased else {}
    if proposal.numbered:
        flags["warning"] = "line_numbers"
        said = [NUMBERED, *said]
    return Reply(status, {"id": proposal.id, **fields, **flags}, "\n".join(said))


def _titled(proposal: Proposal, file: FileChange, lines: list[str]) -> list[str]:
    lines = list(filter(None, lines))
    return [f"\nIn {file.path}:", *lines] if lines and len(proposal.files) > 1 else lines


def _report(
    proposal: Proposal, file: FileChange, versions: Versions, number: int | None, findings: Findings
) -> tuple[Fields, list[str]]:
    if number is None:
        return {}, [READ_AGAIN]
    room = diff_room(proposal.caller, len(proposal.files))
    own = [hunk.proposed for hunk in file.having("accepted")]
    as_proposed = not file.amended and [step.before for step in file.steps] == [file.base]
    expected = file.steps[0].after if as_proposed else file.base.replace(own)
    news = catch_up(versions, expected, Snapshot(file.path, file.text, number), room)
    fields, said = dict(news.fields), []
    if own:
        fields["saved"] = yes_no(not file.unsaved_because)
        if file.unsaved_because:
            said.append(f"Not saved, so the disk lacks this edit: {file.unsaved_because}")
    if file.amended:
        fields["amended"] = "yes"
        said.append("The developer amended your text before accepting it.")
    if news.gap:
        said.append(f"The file has changes that you did not propose. {news.gap} {READ_AGAIN}")
    elif news.diff:
        said += ["Changes that you did not propose:", news.diff]
    elif own and not file.creates and len(proposal.files) == 1:
        diff = unified(file.base, own, min(room, MAX_OWN_DIFF_BYTES), context=0)
        said.append(diff.text if diff.complete else f"{diff.text}\n…".lstrip())
    if file in findings:
        problems = findings[file]
        fields["new_problems"] = "unknown" if problems is None else len(problems)
        said += _problems(problems)
    return fields, said


def _problems(problems: list[Problem] | None) -> list[str]:
    if problems is None:
        return ["The editor's diagnostics were not ready, so this edit is unchecked."]
    listed = [
        f"line {each.line + 1}: {each.severity}: {shorten(each.message, 300)} ({each.source})"
        for each in problems
    ]
    return ["New problems:", *_first(listed[:MAX_LISTED], len(listed))] if listed else []


def _first(listed: list[str], total: int) -> list[str]:
    return listed + [f"and {total - len(listed):,} more"] * (total > len(listed))


def _fates(proposal: Proposal) -> list[str]:
    said = []
    for state, fate in _FATES.items():
        found = [
            (file, hunk)
            for file in proposal.files
            for hunk in file.hunks
            if state == ("withdrawn" if hunk.state == "pending" else hunk.state)
        ]
        if found:
            listed = [f"  {_where(proposal, *place)}" for place in found[:MAX_LISTED]]
            said += [f"{fate} ({counted(len(found), 'hunk')}):", *_first(listed, len(found))]
    return said


def _words(proposal: Proposal) -> list[str]:
    """The developer's reasons and notes, verbatim."""
    return [f"The developer says: {note}" for note in proposal.notes] + [
        f"On {_where(proposal, file, hunk)} ({hunk.state}), the developer says: {hunk.note}"
        for file in proposal.files
        for hunk in file.hunks
        if hunk.note
    ]


def _where(proposal: Proposal, file: FileChange, hunk: Hunk) -> str:
    """By its line in the version that the agent read."""
    relative = file.path.removeprefix(proposal.caller.roots[0] + os.sep)
    name = f"{relative} " if len(proposal.files) > 1 else ""
    line = file.base.line_at(hunk.proposed.start) + 1
    return f"{name}line {line}: {_gist(hunk.old)} -> {_gist(hunk.proposed.data)}"


def _gist(data: bytes) -> str:
    return '"' + shorten(" ".join(data[:200].decode(errors="ignore").split()), 40) + '"'
