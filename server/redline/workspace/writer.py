"""Writes files so that no fault leaves one cut short with its text lost."""

import contextlib
import errno
import os
import shutil
import tempfile
from collections.abc import Iterator

from redline.review.reply import Refusal
from redline.workspace.disk import read_bytes
from redline.workspace.home import private_folder

RECOVERY = "recovery"


def require_writable(path: str) -> None:
    """A rename would get past a read-only file, and root gets past `os.access`."""
    existing = _nearest_existing(path)
    if not (os.stat(existing).st_mode & 0o222 and os.access(existing, os.W_OK)):
        raise Refusal(
            "read_only", f"{existing} is read-only. Ask the developer to make it writable."
        )


def keep_copy(path: str, data: bytes) -> str:
    """Puts the data in the recovery folder, named after the file. Returns where."""
    name = os.path.basename(path)[-50:]
    descriptor, copy = tempfile.mkstemp(f"-{name}", "", private_folder(RECOVERY))
    try:
        _fill(descriptor, data)
    except OSError:
        os.unlink(copy)
        raise
    return copy


def _nearest_existing(path: str) -> str:
    while not os.path.exists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return path


class Write:
    """Takes a file from `old` to `new`, where None means no file.

    Entering does all that can run out of space, and changes nothing. That lets a change set
    find out that one of its files will fail before it touches any.
    """

    def __init__(self, path: str, old: bytes | None, new: bytes | None) -> None:
        self._path = path
        self._old = old
        self._new = new
        self._temporary = ""
        self._backup = ""

    def __enter__(self) -> "Write":
        try:
            with self._refusing():
                self._stage()
        except Refusal:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for leftover in filter(None, (self._temporary, self._backup)):
            with contextlib.suppress(OSError):
                os.unlink(leftover)

    def is_current(self) -> bool:
        return read_bytes(self._path) == self._old

    def commit(self) -> None:
        with self._refusing():
            if self._new is None:
                os.unlink(self._path)
            elif self._backup:
                self._in_place(self._new)
            else:
                os.makedirs(os.path.dirname(self._path), exist_ok=True)
                os.replace(self._temporary, self._path)
                self._temporary = ""

    def _stage(self) -> None:
        if self._new is None:
            return
        status = None if self._old is None else os.stat(self._path)
        if status is None or status.st_nlink == 1:
            try:
                return self._write_temporary(self._new, status)
            except PermissionError:  # of the folder, or to give the file away
                if status is None:
                    raise
        # A rename would split hard links or change the owner. Keep a copy and write in place.
        self._backup = keep_copy(self._path, self._old or b"")

    def _write_temporary(self, data: bytes, status: os.stat_result | None) -> None:
        folder = _nearest_existing(os.path.dirname(self._path))
        self._temporary = os.path.join(folder, f".redline-{os.urandom(6).hex()}.tmp")
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        _fill(os.open(self._temporary, flags, 0o600 if status else 0o666), data)
        if status:
            made = os.stat(self._temporary)
            if (made.st_uid, made.st_gid) != (status.st_uid, status.st_gid):
                shutil.chown(self._temporary, status.st_uid, status.st_gid)
            shutil.copystat(self._path, self._temporary)  # with ACLs and other attributes
            os.utime(self._temporary)

    def _in_place(self, data: bytes) -> None:
        with open(self._path, "r+b", buffering=0) as file:
            try:
                _fill(os.dup(file.fileno()), data)
            except OSError:
                backup, self._backup = self._backup, ""  # It stays if this fails too.
                file.seek(0)
                try:
                    _fill(os.dup(file.fileno()), self._old or b"")
                except OSError as error:
                    raise Refusal(
                        "write_failed",
                        f"Writing {self._path} failed halfway: {error.strerror}. Tell the "
                        f"developer that its previous content is in {backup}.",
                    ) from None
                self._backup = backup
                raise

    @contextlib.contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            denied = error.errno in (errno.EACCES, errno.EPERM, errno.EROFS)
            raise Refusal(
                "read_only" if denied else "write_failed",
                f"{self._path} could not be written and is unchanged: {error.strerror}. "
                "Tell the developer, and resend once that is fixed.",
            ) from None


def _fill(descriptor: int, data: bytes) -> None:
    """Writes over what is there before cutting off the rest, so freed space is never needed."""
    with open(descriptor, "wb") as file:
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())
