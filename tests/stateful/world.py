"""The editor, the agents and the oracle of one walk, and how a change reaches the oracle."""

import random
from collections import deque
from dataclasses import dataclass, field
from itertools import count

from tests.stateful.content import VALUES, Content, letters
from tests.stateful.project import File, Project
from tests.stateful.proposals import Create, Delete, Edit, Move

TRUSTED = "trusted"
AGENTS = TRUSTED, "ann", "bob", "cy"
CLOSED_KEPT = 8


@dataclass
class Reading:
    """The version that an agent holds, and who has changed the file since."""

    version: str
    content: Content
    believed: Content  # with the agent's own edits since
    authors: set[str | None] = field(default_factory=set)  # None is anyone but an agent


class World:
    def __init__(self, editor, agents, seed, seen):
        self.editor, self.agents, self.seen = editor, agents, seen
        self.random, self._serial = random.Random(seed), count()
        self.project = Project(editor)
        self.proposals = []  # the open ones, and the last few that closed
        self.readings = {}  # by agent and file
        self.own_edits = {}  # by agent and content: the contents that its edits made of that
        self.texts, self.digests = {}, {}
        self.journal = deque(maxlen=200)
        self.saves_fail = False
        editor.on_save = self._saving
        editor.handlers["window/showMessage"] = self._told

    def log(self, line):
        self.journal.append(line.replace(f"{self.editor.root}/", "").replace("\n", "\n    "))

    def report(self):
        state = [*self.project.files, *self.proposals]
        listing = [str(p.relative_to(self.editor.root)) for p in self.editor.root.rglob("*.*")]
        on_disk = f"The disk has: {sorted(listing)}"
        return "\n".join([*self.journal, "", "The oracle holds:", *map(repr, state), on_disk])

    # Choosing

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, candidates):
        candidates = list(candidates)
        return self.random.choice(candidates) if candidates else None

    def word(self):
        return letters(next(self._serial))

    def new_name(self):
        """Never one that was used: no diff can tell a new file there from the old one rewritten."""
        folders = [file.name.rpartition("/")[0] for file in self.project.files]
        folder = self.pick(["", f"d{self.word()}", *folders])
        return f"{folder}/{self.word()}.txt".removeprefix("/")

    def new_file(self, eol="\n"):
        bodies = self.random.choices(["10", "10", *VALUES], k=self.random.randint(3, 5))
        content = Content(f"f{self.word()}", tuple(v for body in bodies for v in ("", body)), eol)
        return File(None, content, content)

    def open_proposals(self):
        return [proposal for proposal in self.proposals if not proposal.closed]

    def open_hunks(self):
        return [hunk for proposal in self.open_proposals() for hunk in proposal.hunks]

    def busy_file(self):
        """More often than not, one that has a proposal."""
        busy = [hunk.file for hunk in self.open_hunks() if hunk.file.name]
        return self.pick(busy if busy and self.chance(0.6) else self.project.files)

    # Changes

    def change(self, file, content, author=None, landing=()):
        self._keep_time()
        slots = file.live.differences(content)
        if author:
            self.own_edits.setdefault((author, file.live), set()).add(content)
        for (agent, read), reading in self.readings.items():
            if read is file and slots:
                reading.authors.add(author)
                if agent == author:
                    reading.believed = reading.believed.having({s: content[s] for s in slots})
        for proposal in self.proposals:
            for hunk in proposal.within(file):
                if isinstance(hunk, Edit) and landing and hunk.landed and not hunk.shown():
                    hunk.redoable = hunk in landing
                if isinstance(hunk, Edit) and hunk.slot in slots:
                    hunk.touched = True
                    hunk.doubt |= hunk.amended is not None
                    if hunk.landed and author and author == proposal.agent:
                        hunk.follow_ups.add(content[hunk.slot])
                elif isinstance(hunk, Create) and slots:
                    hunk.touched = hunk.doubt = True
        file.live = content
        for hunk in self.open_hunks():
            ours = isinstance(hunk, Edit) and hunk.file is file and hunk not in landing
            if ours and hunk.slot in slots and hunk.shown():
                self._arrived(hunk)
        self._keep_time()

    def _arrived(self, hunk):
        """By a redo, or by chance. That may count as a landing, and end the hunk's rivals."""
        hunk.file.accepted.add((hunk.slot, hunk.value))
        redone = hunk.landed and hunk.redoable
        for other in self._hunks_in(hunk.file):
            if isinstance(other, Edit) and set(other.match) & set(hunk.match):
                other.doubt |= not redone or other not in (hunk, *hunk.siblings)
            elif isinstance(other, Delete):
                other.doubt = True
        hunk.landed = True

    def relocate(self, file, name, cause):
        """`cause` is a proposal, "editor" or "shell". Only open proposals must follow a rename."""
        self._keep_time()
        self.project.place(file, name)
        self.readings = {key: each for key, each in self.readings.items() if key[1] is not file}
        for proposal in self.proposals:
            follows = cause == "editor" and not proposal.closed
            for hunk in proposal.hunks:
                operation = isinstance(hunk, Create | Move)
                if hunk.file is file and proposal is not cause:
                    hunk.touched = True
                    if isinstance(hunk, Delete) and hunk.landed and name is None:
                        proposal.revertible = False  # The oracle keeps only its last text.
                    own = proposal.agent and getattr(cause, "agent", None) == proposal.agent
                    hunk.deleted_by_its_agent = bool(own and name is None)
                    hunk.doubt |= not follows or (operation and hunk.landed)
                if operation and hunk.target == name and hunk.file is not file:
                    hunk.doubt = True
        self._keep_time()

    def remember(self, agent, file, version):
        self.readings[agent, file] = Reading(version, file.live, file.live)

    def forget_old_proposals(self):
        closed = [proposal for proposal in self.proposals if proposal.closed]
        for proposal in closed[:-CLOSED_KEPT]:
            self.proposals.remove(proposal)

    def _hunks_in(self, file):
        return [hunk for proposal in self.proposals for hunk in proposal.within(file)]

    def _keep_time(self):
        for proposal in self.proposals:
            proposal.keep_time()

    def _told(self, params):
        self.editor.messages.append(params["message"])
        self.log(f"  the developer is told: {params['message']}")

    def _saving(self, uri):
        """The server may save at any time, but never what the developer typed."""
        if self.saves_fail:
            return False
        content = Content.parse(self.editor.text(uri))
        self.log(f"  the server saves {content}")
        [file] = [file for file in self.project.files if file.tag == content.tag]
        assert not file.typing_in(content), f"the server saved typing: {content} over {file.disk}"
        file.disk = content
        return True
