"""Checks a call against the current text and drafts its proposal."""

from codecs import BOM_UTF8
from dataclasses import dataclass, field
from itertools import pairwise

from redline.review import matching
from redline.review.calls import Caller, Edit
from redline.review.catch_up import diff_room, stale
from redline.review.faults import Faults
from redline.review.limits import MAX_FILE_BYTES, MAX_REPLACEMENTS
from redline.review.planning import changes_of
from redline.review.proposal import FileChange, Match
from redline.review.record import Record
from redline.review.reply import Refusal
from redline.review.reviewer import Reviewer
from redline.review.snapshot import Snapshot, Versions, names
from redline.review.undo import undone
from redline.text.change import Shift
from redline.text.diff import differences
from redline.text.text import Text, to_bytes, to_lf


@dataclass
class Draft:
    """The files of a proposal to be. Call one of the three coroutines, once."""

    reviewer: Reviewer
    versions: Versions
    caller: Caller
    files: list[FileChange] = field(default_factory=list)
    rebased: bool = False
    numbered: bool = False
    _room: int = 0

    async def edit(self, edits: list[Edit]) -> None:
        by_spelling: dict[str, list[int]] = {}
        for index, edit in enumerate(edits):
            by_spelling.setdefault(edit.file_path, []).append(index)
        faults = Faults(len(edits), len(by_spelling))
        self._room = diff_room(self.caller, len(by_spelling))
        by_path: dict[str, list[int]] = {}
        for spelled, indexes in by_spelling.items():
            try:
                by_path.setdefault(self.reviewer.admit(spelled, self.caller), []).extend(indexes)
            except Refusal as refusal:
                faults.add(indexes, spelled, refusal)
        for path, indexes in by_path.items():
            try:
                now = (await self.reviewer.snapshot(path)).require_file()
                self._edit_file(now, {index: edits[index] for index in indexes}, faults)
            except Refusal as refusal:
                faults.add(indexes, path, refusal)
        faults.raise_any()

    async def write(self, spelled: str, content: str, version: str) -> None:
        self._room = diff_room(self.caller)
        now = await self.reviewer.snapshot(self.reviewer.admit(spelled, self.caller))
        new = to_bytes(content)
        if now.exists or version:
            base = self._base(now.require_file(), {version})
            old, new = base.lf(), to_lf(new.removeprefix(BOM_UTF8))  # The file keeps its own mark.
            file = FileChange(now.path, spelled, base, matching.rewrite(old, new))
        else:
            old = b""
            file = FileChange(now.path, spelled, now.text, matching.whole(old, new), creates=True)
        self.numbered = matching.carries_line_numbers(old, new)
        self._add(file, now)

    async def revert(self, record: Record) -> None:
        for path in dict.fromkeys(undo.path for undo in record.undo):
            now = await self.reviewer.snapshot(self.reviewer.admit(path, self.caller))
            text, deletes = now.require_file().text, False
            for undo in reversed(record.undo):
                if undo.path == path:
                    text = undone(text, undo)
                    deletes = undo.created and not text.size
            matches = (matching.whole if deletes else matching.rewrite)(now.text.lf(), text.lf())
            self._add(FileChange(now.path, path, now.text, matches, deletes=deletes), now)

    def _base(self, now: Snapshot, versions: set[str]) -> Text:
        """The text to match against: the current one, or an older one that may be rebased."""
        older = sorted(version for version in versions if not names(version, now.text))
        if not older:
            return now.text
        known = self.versions.text(now.path, older[0])
        if (
            known is None
            or self.reviewer.settings.stale_edits != "rebase"
            or not all(names(version, known) for version in versions)
        ):
            raise stale(self.versions, known, now, self._room)
        return known

    def _edit_file(self, now: Snapshot, edits: dict[int, Edit], faults: Faults) -> None:
        base = self._base(now, {edit.version for edit in edits.values()})
        pairs = {index: matching.strings(edit) for index, edit in edits.items()}
        matcher = matching.Matcher(base, [old for old, _ in pairs.values()])
        room = MAX_REPLACEMENTS - sum(len(file.matches) for file in self.files)
        owners: dict[Match, int] = {}
        for index, (old, new) in pairs.items():
            try:
                found = matcher.matches(old, new, edits[index].replace_all, faults.explaining)
            except Refusal as refusal:
                if refusal.code == "too_large":
                    raise
                if base is not now.text:  # A hint about the older text would mislead.
                    raise stale(self.versions, base, now, self._room) from None
                faults.add([index], now.path, refusal)
                continue
            owners.update(dict.fromkeys(found, index))
            self.numbered |= matching.carries_line_numbers(old, new)
            if len(owners) > room:
                raise matching.too_many_replacements()
        matches = sorted(owners, key=lambda match: match.start)
        if clashing := _overlapping(matches):
            faults.add(
                sorted({owners[match] for match in clashing}),
                now.path,
                Refusal(
                    "overlapping_edits",
                    f"Their matches overlap at line {base.line_at(clashing[1].start) + 1}. Each "
                    "edit is matched against the version you read, so merge them into one.",
                ),
            )
        elif matches:
            spelled = next(iter(edits.values())).file_path
            self._add(FileChange(now.path, spelled, base, matches), now)

    def _add(self, file: FileChange, now: Snapshot) -> None:
        if file.base is not now.text:
            self.rebased = True
            if file.follow(now.text, Shift(differences(file.base, now.text))):
                raise stale(self.versions, file.base, now, self._room)
        if now.text.size + sum(hunk.proposed.growth for hunk in file.hunks) > MAX_FILE_BYTES:
            raise Refusal(
                "too_large", f"The file would be over {MAX_FILE_BYTES >> 20} MB. Write less to it."
            )
        self.reviewer.check(now, changes_of(file.hunks), [match.start for match in file.matches])
        self.files.append(file)


def _overlapping(matches: list[Match]) -> list[Match]:
    clashing: list[Match] = []
    widest = None
    for previous, match in pairwise(matches):
        if widest is None or previous.end > widest.end:
            widest = previous
        if match.start < widest.end:
            clashing += widest, match
    return clashing
