"""Works out how files must change when a set-up is made, altered or removed, and changes them."""

import contextlib
import copy
import os
from dataclasses import dataclass

from redline.setup.config import Config, blaming
from redline.setup.ledger import Addition, FileRecord, Ledger, Setup
from redline.setup.setting import Setting, SetupError
from redline.workspace.home import private_folder
from redline.workspace.paths import within
from redline.workspace.writer import Write, keep_copy, require_writable


@dataclass
class ConfigChange:
    path: str
    old: bytes | None
    new: bytes | None
    overwrites: bool = False  # changes that were made by hand to an entry of Redline's


class Rollout:
    def __init__(self, ledger: Ledger, agent: str, root: str, setup: Setup | None) -> None:
        self.changes: list[ConfigChange] = []
        self.missed: list[Setting] = []  # items to remove that are no longer as they were added
        self._root = root
        self._unneeded: set[str] = set()
        self._ledger = copy.deepcopy(ledger)
        self.previous = self._ledger.at(agent, root)
        others = [each for each in self._ledger.setups if each is not self.previous]
        self._ledger.setups = others + ([setup] if setup else [])
        self._undoing = setup is None
        involved = (s.file for each in (setup, self.previous) if each for s in each.settings)
        for file in dict.fromkeys(involved):
            self._reconcile(file)

    def apply(self) -> list[str]:
        """Stages every file before it changes any. Gives the copies of overwritten ones."""
        record = ConfigChange(Ledger.path(), self._ledger.original, self._ledger.encoded())
        # If this is interrupted, the record must still cover whatever is in the files.
        ordered = [*self.changes, record] if self._undoing else [record, *self.changes]
        changes = [change for change in ordered if change.old != change.new]
        with blaming(record.path), contextlib.ExitStack() as staged:
            private_folder()
            writes = []
            for change in changes:
                require_writable(change.path)
                writes.append(staged.enter_context(Write(change.path, change.old, change.new)))
            if not all(write.is_current() for write in writes):
                raise SetupError("Another program changed one of the files just now. Try again.")
            copies = [keep_copy(c.path, c.old or b"") for c in changes if c.overwrites]
            for change, write in zip(changes, writes, strict=True):
                write.commit()
                if change.old is None and not within(change.path, self._root):
                    os.chmod(change.path, 0o600)  # An agent may go on to keep secrets in it.
        for folder in sorted(self._unneeded, key=len, reverse=True):
            with contextlib.suppress(OSError):
                os.rmdir(folder)
        return copies

    def _reconcile(self, file: str) -> None:
        config = Config(os.path.realpath(file))
        record = self._ledger.files.setdefault(file, FileRecord(_absent(file)))
        wanted = _with_scaffolds(self._ledger.wanted(file))
        altered = [
            addition
            for addition in record.additions
            if addition.setting.kind != "scaffold" and not config.holds(addition.setting)
        ]
        overwrites = False
        for addition in sorted(record.additions, key=lambda a: _depth(a.setting), reverse=True):
            if not any(map(addition.setting.same_place, wanted)):
                before = config.text
                if config.original is not None:
                    config.take(addition.setting, addition.was)
                record.additions.remove(addition)
                if addition in altered and addition.setting.kind == "item" and config.original:
                    self.missed.append(addition.setting)
                overwrites |= addition in altered and config.text != before
        for setting in wanted:
            if not config.holds(setting):
                was = config.put(setting)
                earlier = next((a for a in record.additions if a.setting.same_place(setting)), None)
                if earlier:
                    overwrites |= earlier in altered and was is not None
                    earlier.setting = setting
                else:
                    record.additions.append(Addition(setting, was))
        gone = not config.text and (config.original is None or file in record.created)
        new = None if gone else config.encoded()
        if new != config.original:
            self.changes.append(ConfigChange(config.path, config.original, new, overwrites))
        if not wanted:
            self._unneeded.update(self._ledger.files.pop(file).created)


def _with_scaffolds(settings: list[Setting]) -> list[Setting]:
    """Adds the objects and lists that each JSON setting goes in, ahead of it."""
    complete: list[Setting] = []
    for setting in settings:
        holders = [
            Setting(setting.file, "json", "scaffold", setting.keys[:depth], {})
            for depth in range(len(setting.keys) if setting.format == "json" else 0)
        ]
        if (setting.format, setting.kind) == ("json", "item"):
            holders.append(Setting(setting.file, "json", "scaffold", setting.keys, []))
        complete += [s for s in (*holders, setting) if not any(map(s.same_place, complete))]
    return complete


def _depth(setting: Setting) -> int:
    return len(setting.keys) + (setting.kind == "item")


def _absent(path: str) -> list[str]:
    return [] if os.path.exists(path) else [path, *_absent(os.path.dirname(path))]
