"""Three agents, typing, shell writes, closing and deciding, in a seeded random order.

Every word in the files is unique. A ledger of words changes only by a keystroke, a write, or an
edit whose reply says accepted, and after each step the buffer and the disk must equal it.
STEPS=100000 makes a long run.
"""

import contextlib
import os
import random
from collections import Counter
from itertools import count

import pytest

from redline.lsp import wire
from tests.harness.agent import direct_agent

STEPS = int(os.environ.get("STEPS", "1500"))
NAMES = "f", "g"


class World:
    def __init__(self, editor, agents):
        self.editor, self.agents = editor, agents
        self.random, self.serial, self.seen = random.Random(1), count(), Counter()
        self.words = {name: [self.word() for _ in range(12)] for name in NAMES}
        self.disk = {}
        self.reads, self.pending = {}, []
        for name in NAMES:
            self.write(name, self.words[name])

    def word(self):
        return f"<{self.random.choice(['w', 'é', '🚀'])}{next(self.serial)}>" + self.random.choice(
            " \n"
        )

    def is_open(self, name):
        return self.editor.uri(name) in self.editor.documents

    def write(self, name, words):
        self.disk[name] = list(words)
        self.editor.path(name).write_bytes("".join(words).encode())

    def keystroke(self, name):
        if not self.is_open(name):
            self.editor.open_now(name)
        words = self.words[name]
        index = self.random.randrange(len(words))
        start, old = len("".join(words[:index])), words[index]
        if len(words) > 20:
            self.editor.splice(name, start, start + len(words.pop(index)), "")
        elif self.random.random() < 0.3:
            words[index] = f"<k{old[1:]}"
            self.editor.splice(name, start + 1, start + 1, "k")
        else:
            words.insert(index, self.word())
            self.editor.splice(name, start, start, words[index])

    async def type(self, name):
        self.keystroke(name)

    async def save(self, name):
        if self.is_open(name):
            self.editor.save(name)
            self.disk[name] = list(self.words[name])

    async def close(self, name):
        if self.is_open(name):
            await self.editor.close(name)
            self.words[name] = list(self.disk[name])

    async def shell(self, name):
        dirty = self.is_open(name) and self.editor.is_dirty(name)
        if dirty and self.random.random() < 0.97:  # A conflict takes a while to be refused.
            return
        await self.editor.settle()
        self.write(name, [self.word(), *self.disk[name][:19]])
        self.words[name] = list(self.disk[name])
        if dirty:
            assert (await self.agents[0].read(name)).outcome == "disk_conflict"
            self.seen["disk_conflict"] += 1
            self.editor.revert(name)
        elif self.is_open(name):  # Only Redline's next call will have the buffer reloaded.
            self.editor.before_apply.clear()
            await self.decide(name, racing=False)
            await self.read(name)

    async def read(self, name, agent=None):
        agent = agent or self.random.choice(self.agents)
        answer = await agent.read(name)
        for word in self.words[name]:
            assert word.strip() in answer
        self.reads[agent, name] = answer.version, list(self.words[name])

    async def propose(self, _name):
        agent, swaps, edits = self.random.choice(self.agents), [], []
        for name in self.random.sample(NAMES, self.random.randint(1, 2)):
            if (agent, name) not in self.reads or self.random.random() < 0.8:
                await self.read(name, agent)
            version, words = self.reads[agent, name]
            for old in self.random.sample(words, 2):
                swaps.append((name, old, self.word()))
                edits.append((*swaps[-1], {"version": version}))
        current = all(self.reads[agent, name][1] == self.words[name] for name, _, _ in swaps)
        automatic = agent is self.agents[0]
        if automatic:
            self.race(swaps)
        answer = await agent.multi_edit(*edits, wait_seconds=10 if automatic else 0)
        assert current or answer.outcome == "stale_version", answer
        if answer.status == "pending":
            self.pending.append((agent, answer.id, swaps))
        else:
            self.account(answer, swaps)

    async def decide(self, _name, racing=True):
        if self.pending:
            agent, proposal, swaps = self.pending.pop(self.random.randrange(len(self.pending)))
            if racing:
                self.race(swaps)
            await (self.editor.accept if self.random.random() < 0.8 else self.editor.reject)(
                proposal
            )
            self.account(await agent.wait(proposal), swaps)

    def race(self, swaps):
        racing = self.random.choice([0, 0, 1, 2])
        self.editor.before_apply = [lambda: self.keystroke(swaps[0][0])] * racing

    def account(self, answer, swaps):
        self.editor.before_apply.clear()
        self.seen[answer.outcome] += 1
        if answer.status == "accepted":
            for name, old, new in swaps:
                self.words[name][self.words[name].index(old)] = new
            for name in {name for name, _, _ in swaps}:
                [line] = [each for each in answer.splitlines() if f"/{name} version=" in each] or [
                    answer.partition("\n")[0]
                ]
                if "saved=yes" in line:
                    self.disk[name] = list(self.words[name])

    def check(self):
        for name in NAMES:
            assert self.editor.path(name).read_bytes().decode() == "".join(self.disk[name])
            assert not self.is_open(name) or self.editor.text(name) == "".join(self.words[name])


@pytest.mark.timeout(120 + STEPS // 20)
async def test_the_text_is_explained_by_keystrokes_writes_and_accepted_edits(editor, root):
    with contextlib.ExitStack() as stack:
        world = World(editor, [stack.enter_context(direct_agent(root, name)) for name in "abc"])
        await editor.command(wire.TRUST, "a", True)
        weights = {
            "type": 5,
            "save": 2,
            "close": 1,
            "shell": 2,
            "read": 1,
            "propose": 5,
            "decide": 4,
        }
        for action in world.random.choices(list(weights), list(weights.values()), k=STEPS):
            await getattr(world, action)(world.random.choice(NAMES))
            world.check()
    print(dict(world.seen))
    assert set(world.seen) == {"accepted", "rejected", "stale_version", "disk_conflict"}
