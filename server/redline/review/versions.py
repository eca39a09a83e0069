"""Names texts for agents, and knows which changes since a version were an agent's own."""

import re

from redline.review.recent import Recent
from redline.review.reply import Refusal
from redline.review.snapshot import Snapshot
from redline.text.text import Text

DIGEST_LENGTH = 12
_VERSION = re.compile(rf"v\d+-([0-9a-f]{{{DIGEST_LENGTH}}})")

MAX_KNOWN = 400
MAX_KNOWN_BYTES = 128 * 2**20
MAX_OWN_CHANGES = 5_000

_State = tuple[str, str]  # a path, and the digest of its text


def names(version: str, text: Text) -> bool:
    """Only the digest counts: identical text is never stale."""
    return text.digest.startswith(_digest(version))


def _digest(version: str) -> str:
    if found := _VERSION.fullmatch(version.strip()):
        return found[1]
    raise Refusal(
        "version_required",
        "Call read on this file, then send the whole version from the first line of its reply. "
        "It looks like v3-0a1b2c3d4e5f.",
    )


def _state(path: str, text: Text) -> _State:
    return path, text.digest[:DIGEST_LENGTH]


class Versions:
    def __init__(self) -> None:
        self._texts: Recent[_State, Text] = Recent(MAX_KNOWN, MAX_KNOWN_BYTES)
        self._came_from: Recent[tuple[str, _State], tuple[_State, ...]] = Recent(MAX_OWN_CHANGES)

    def issue(self, snapshot: Snapshot) -> str:
        """Keeps the text, to show later what has changed since."""
        state = _state(snapshot.path, snapshot.text)
        self._texts.put(state, snapshot.text, snapshot.text.size)
        return f"v{snapshot.number}-{state[1]}"

    def text(self, path: str, version: str) -> Text | None:
        return self._texts.get((path, _digest(version)))

    def note_own(self, session: str, before: Snapshot, path: str, after: Text) -> None:
        """The session's own edit, unamended, leads from one text to the other."""
        if session:
            key = session, _state(path, after)
            known = {*(self._came_from.get(key) or ()), _state(before.path, before.text)}
            self._came_from.put(key, tuple(known))

    def is_current(self, session: str, version: str, now: Snapshot) -> bool:
        """Whether nobody but this session has changed the file since that version."""
        return self._reaches(session, _digest(version), _state(now.path, now.text))

    def leads(self, session: str | None, earlier: Text, path: str, text: Text) -> bool:
        """The same, since an earlier text."""
        return self._reaches(session or "", earlier.digest[:DIGEST_LENGTH], _state(path, text))

    def _reaches(self, session: str, wanted: str, now: _State) -> bool:
        reached = [now]
        seen = set(reached)
        for state in reached:
            if state[1] == wanted:
                return True
            earlier = set(self._came_from.get((session, state)) or ()) - seen
            seen |= earlier
            reached += earlier
        return False
