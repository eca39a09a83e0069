"""Makes up a call of an agent's, and the hunks that it should become."""

from tests.stateful.content import VALUES
from tests.stateful.proposals import PENDING, Create, Delete, Edit, Move


class Draft:
    def __init__(self, world, agent):
        self.world, self.agent = world, agent
        self.entries, self.hunks = [], []

    def _entry(self, name, **fields):
        self.entries.append({"file_path": str(self.world.editor.root / name), **fields})

    def create(self):
        file, name = self.world.new_file(), self.world.new_name()
        file.names.add(name)
        self._entry(name, content=file.live.text)
        self.hunks.append(Create(file=file, target=name, content=file.live))

    def delete(self, file, version):
        self._entry(file.name, version=version, delete=True)
        self.hunks.append(Delete(file=file, base=file.live))

    def move(self, file, version):
        target = self.world.new_name()
        self._entry(file.name, version=version, move_to=str(self.world.editor.root / target))
        self.hunks.append(Move(file=file, target=target))

    def rewrite(self, file, version):
        slots = self._some(slot for slot in self._free_slots(file) if file.live[slot])
        hunks = [self._edit(file, slot, range(slot, slot + 1)) for slot in slots]
        if hunks:
            content = file.live.having({hunk.slot: hunk.new for hunk in hunks})
            self._entry(file.name, version=version, content=content.text)
            self.hunks += hunks

    def replace(self, file, version):
        slots = self._some(self._free_slots(file))
        while slots:
            joined = slots[1:2] == [slots[0] + 2] and self.world.chance(0.6)
            group, slots = slots[: 1 + joined], slots[1 + joined :]
            hunks = [self._edit(file, slot, range(group[0], group[-1] + 1)) for slot in group]
            for hunk in hunks:
                hunk.siblings = hunks
            old, new = self._strings(file.live, hunks)
            self._entry(file.name, version=version, old_string=old, new_string=new)
            self.hunks += hunks

    def _others(self, file):
        return [
            (proposal.agent, hunk)
            for proposal in self.world.open_proposals()
            for hunk in proposal.within(file)
            if isinstance(hunk, Edit)
        ]

    def _free_slots(self, file):
        """An agent is no rival to itself. A slot that others want comes up more often."""
        others = self._others(file)
        own = {slot for agent, hunk in others if agent == self.agent for slot in hunk.match}
        wanted = [hunk.slot for _, hunk in others if hunk.surely(PENDING)]
        return [slot for slot in [*file.live.bodies, *wanted] if slot not in own]

    def _some(self, slots):
        slots = list(slots)
        count = self.world.pick([1, 2, 3, 4]) if slots else 0
        return sorted(set(self.world.random.choices(slots, k=count)))

    def _edit(self, file, slot, match):
        old = file.live[slot]
        # An identical call would join the other proposal.
        taken = {old, *(hunk.new for _, hunk in self._others(file) if hunk.slot == slot)}
        values = [value for value in VALUES if value not in taken] or [old + "7"]
        longer = [value for value in values if old and value.startswith(old)]
        new = self.world.pick(longer if longer and self.world.chance(0.4) else values)
        return Edit(file=file, base=file.live, slot=slot, new=new, match=match)

    def _strings(self, before, hunks):
        """Any of the unique ways to say it, from the value alone to the lines around it."""
        first, last = hunks[0].slot, hunks[-1].slot
        after = before.having({hunk.slot: hunk.new for hunk in hunks})

        def spellings(content):
            lines = content.landmark(first - 1) + content.between(first, last + 1)
            yield lines.rstrip()
            if all(hunk.old and hunk.new for hunk in hunks):
                to_value = lines.removesuffix(content.landmark(last)).rstrip()
                yield to_value
                yield to_value[to_value.index("limit") :]
                yield to_value[to_value.index("= ") + 2 :]

        pairs = zip(spellings(before), spellings(after), strict=True)
        unique = [pair for pair in pairs if _occurs_once(pair[0], before.text)]
        return [each.replace("\r\n", "\n") for each in self.world.pick(unique)]


def _occurs_once(part, text):
    return text.find(part) == text.rfind(part)
