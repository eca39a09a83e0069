"""Steps in which the developer, or a shell, changes the files."""

from tests.stateful.content import VALUES, Content, is_note
from tests.stateful.proposals import ACCEPTED, PENDING, STALE, Create, Delete, Edit, Move


def keystroke(world, file, slot=None, value=None, avoid=()):
    """Types at once, so that it can race with an edit."""
    if slot is None:
        slot = world.random.randrange(len(file.live.slots))
    if value is None:
        value = _other_value(world, file, slot, avoid)
    after = file.live.having({slot: value})
    world.log(f"  type in {file.name}: {file.live} -> {after}")
    old, new, start = file.live.line(slot), after.line(slot), len(after.before(slot))
    if old and new and world.chance(0.8):  # only the characters that differ
        head = _shared(old, new)
        tail = _shared(old[head:][::-1], new[head:][::-1])
        old, new, start = old[head : len(old) - tail], new[head : len(new) - tail], start + head
    world.editor.open_now(file.name)
    world.editor.splice(file.name, start, start + len(old), new)
    world.change(file, after)


def _shared(old, new):
    """The length of their common start."""
    return max(n for n in range(min(len(old), len(new)) + 1) if old[:n] == new[:n])


def _other_value(world, file, slot, avoid=()):
    if not is_note(slot):
        return world.pick(value for value in VALUES if value not in (file.live[slot], *avoid))
    if file.live[slot] and world.chance(0.5):
        return ""
    return world.pick("wé🚀") + world.word()


def _taking_back(world, file, content):
    """Counts the hunks that change state as the file goes back, or forward again, to `content`."""
    hunks = [(hunk, hunk.states()) for hunk in world.open_hunks() if hunk.file is file]
    world.log(f"  {file.name}: {file.live} -> {content}")
    world.change(file, content)
    for hunk, before in hunks:
        for old, new in (ACCEPTED, PENDING), (PENDING, ACCEPTED), (STALE, PENDING):
            if before == {old} and hunk.surely(new):
                world.seen[f"hunk: {old} -> {new}"] += 1


async def type_something(world):
    keystroke(world, world.busy_file())


async def slip(world):
    """Types in a pending match, and takes it back."""
    hunk = world.pick(h for h in world.open_hunks() if isinstance(h, Edit) and h.surely(PENDING))
    if hunk:
        keystroke(world, hunk.file, hunk.slot)
        await world.editor.settle()
        if world.chance(0.5):
            keystroke(world, hunk.file, hunk.slot, hunk.old)
        else:
            await undo(world, hunk.file)


async def undo(world, file=None):
    await _replay(world, file, "undo")


async def redo(world, file=None):
    await _replay(world, file, "redo")


async def _replay(world, file, verb):
    def can(each):
        document = world.editor.documents.get(world.editor.uri(each.name))
        return document and getattr(document, f"{verb}s")

    file = file or world.pick(filter(can, world.project.files))
    if file and can(file):
        world.editor.open_now(file.name)
        document = world.editor.documents[world.editor.uri(file.name)]
        world.editor.changed(file.name, getattr(document, verb)())
        _taking_back(world, file, Content.parse(document.text))
        world.seen[verb] += 1


async def save(world):
    if file := world.pick(file for file in world.project.files if file.dirty):
        world.log(f"  {file}")
        world.editor.save(file.name)
        file.disk = file.live


async def show(world):
    file = world.busy_file()
    world.log(f"  {file}")
    world.editor.open_now(file.name)


async def close(world, file=None):
    file = file or world.busy_file()
    if world.editor.is_open(file.name):
        world.seen["closed without saving"] += file.dirty
        world.editor.close_now(file.name)
        _taking_back(world, file, file.disk)


async def rename(world):
    file = world.busy_file()
    old, new = file.name, world.new_name()
    if "/" in old and world.chance(0.4):
        old, new = old.partition("/")[0], f"d{world.word()}"

    def renamed(name):
        inside = name is not None and (name + "/").startswith(old + "/")
        return new + name.removeprefix(old) if inside else name

    world.log(f"  {old} -> {new}")
    for proposal in list(world.proposals):
        for hunk in proposal.hunks:
            if isinstance(hunk, Create | Move) and not hunk.landed and not proposal.closed:
                hunk.target = renamed(hunk.target)
                if isinstance(hunk, Create):
                    hunk.file.names.add(hunk.target)
            # Nothing says where a revert puts a file whose folder has another name now.
            if isinstance(hunk, Move | Delete) and renamed(hunk.source) != hunk.source:
                proposal.revertible = False
    for each in [each for each in world.project.files if renamed(each.name) != each.name]:
        world.relocate(each, renamed(each.name), "editor")
    await world.editor.rename(old, new)
    world.seen["renamed a file" if new.endswith(".txt") else "renamed a folder"] += 1


def write(world, file, content):
    """As a shell does, with no word to the editor."""
    world.log(f"  shell writes {file.name}: {file.disk} -> {content}")
    world.editor.path(file.name).write_bytes(content.text.encode())
    file.disk = content


def shell_write(world, file):
    """To a file without unsaved changes. Only Redline's next call has its buffer reloaded."""
    slots = world.random.sample(range(len(file.live.slots)), world.random.randint(1, 2))
    content = file.live.having({slot: _other_value(world, file, slot) for slot in slots})
    write(world, file, content)
    world.change(file, content)
    file.behind = world.editor.is_open(file.name)
    world.seen["shell write"] += 1


def add_file(world, name=None):
    file, name = world.new_file(world.pick(["\n", "\n", "\r\n"])), name or world.new_name()
    world.relocate(file, name, "shell")
    world.editor.path(name).parent.mkdir(parents=True, exist_ok=True)
    write(world, file, file.live)
    file.mode = world.pick([0o644, 0o755, 0o600])
    world.editor.path(name).chmod(file.mode)
    return file


async def remove(world, file=None):
    file = file or world.busy_file()
    if len(world.project.files) > 3:
        await close(world, file)
        await world.editor.settle()
        world.log(f"  shell removes {file.name}")
        world.editor.path(file.name).unlink()
        world.relocate(file, None, "shell")
        world.seen["shell removal"] += 1
