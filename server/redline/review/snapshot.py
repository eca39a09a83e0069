"""A file's text at one moment, its version, and the texts that recent versions named."""

import re
from dataclasses import dataclass

from redline.review.recent import Recent
from redline.review.reply import Refusal
from redline.text.text import Text

DIGEST_LENGTH = 12
_VERSION = re.compile(rf"v\d+-([0-9a-f]{{{DIGEST_LENGTH}}})")

MAX_KNOWN = 400
MAX_KNOWN_BYTES = 128 * 2**20


@dataclass(frozen=True)
class Snapshot:
    path: str
    text: Text
    number: int = 0  # the editor's version of the document; 0 if it is not open
    unsaved: bool = False
    exists: bool = True
    on_disk: bool = True  # no buffer can carry an edit, so the disk writer does

    def require_file(self) -> "Snapshot":
        if not self.exists:
            raise Refusal(
                "file_not_found",
                f"{self.path} does not exist; it may have been moved or deleted. "
                "Check the path, or create the file with write.",
            )
        return self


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


class Versions:
    """Hands out versions and keeps the latest texts they name, to show what changed since."""

    def __init__(self) -> None:
        self._texts: Recent[tuple[str, str], Text] = Recent(MAX_KNOWN, MAX_KNOWN_BYTES)

    def issue(self, snapshot: Snapshot) -> str:
        digest = snapshot.text.digest[:DIGEST_LENGTH]
        self._texts.put((snapshot.path, digest), snapshot.text, snapshot.text.size)
        return f"v{snapshot.number}-{digest}"

    def text(self, path: str, version: str) -> Text | None:
        return self._texts.get((path, _digest(version)))
