"""Steps in which the server is killed."""

import asyncio
import contextlib

from tests.stateful import decisions, developer, landing, replies
from tests.stateful.proposals import PENDING
from tests.stateful.world import TRUSTED


async def trust(world):
    await world.editor.command("redline.trust", TRUSTED, True)


async def _fall_idle(world):
    """A kill may lose the last moment's records. These requests are answered once it cannot."""
    await world.editor.request("redline/history")
    for proposal in world.open_proposals():
        await decisions.ask(world, proposal, 0)


async def _restart(world, names=("none.txt",)):
    await world.editor.restart()
    await trust(world)
    for proposal in world.proposals:
        proposal.archived = proposal.closed
    for reading in world.readings.values():  # Nothing stores who made an older version.
        reading.authors.add(None)
    # Proposals are back before any call is served, and no read sees a set half landed.
    for name in names:
        await world.agents[TRUSTED].read(name)


async def kill_idle(world):
    """An agent waits through it, and the files may change while no server runs."""
    proposal = world.pick(each for each in world.open_proposals() if each.surely_pending())
    if proposal:
        waiting = asyncio.create_task(world.agents[proposal.agent or TRUSTED].wait(proposal.id, 60))
    await _fall_idle(world)
    await world.editor.kill()
    file = world.busy_file()
    if not file.dirty and not world.editor.is_open(file.name):
        developer.shell_write(world, file)
    elif world.chance(0.5):
        developer.keystroke(world, file)
    await _restart(world)
    world.seen["killed when idle"] += 1
    if proposal:
        world.log(f"  accept {proposal}, for which an agent has waited")
        landing.expect(proposal.hunks)
        await world.editor.accept(proposal.id)
        landed = landing.judge_accept(world, proposal, proposal.hunks)
        if any(hunk.maybe(PENDING) for hunk in proposal.hunks):
            await decisions.reject(world, proposal, proposal.hunks, {})
        answer = await waiting
        assert answer.status != "pending", answer
        replies.check_outcome(world, proposal, answer)
        world.seen["landed after a restart"] += bool(landed)


async def kill_amending(world):
    async def crash(_world, _hunk):
        await _fall_idle(world)
        await _restart(world)
        world.seen["killed during an amendment"] += 1

    await decisions.amend(world, crash)


async def kill_accepting(world):
    clean = [p for p in world.open_proposals() if all(h.surely(PENDING) for h in p.hunks)]
    if not clean:
        return
    proposal, editor = max(clean, key=lambda each: len(each.files)), world.editor
    moment = world.pick(["before the edit", "after the edit", "at the save", "on disk", "any"])
    world.log(f"  kill {moment}, in an accept of {proposal}")
    await _fall_idle(world)
    saving, before = editor.on_save, _listing(editor.root)

    def kill(verdict):
        editor.process.kill()
        return verdict

    if moment.endswith("the edit"):
        editor.before_apply = [lambda: kill(False if moment == "before the edit" else None)]
    elif moment == "at the save":
        editor.on_save = lambda uri: kill(saving(uri))
    landing.expect(proposal.hunks)
    accepting = asyncio.create_task(editor.accept(proposal.id))
    delay = world.random.uniform(0, 0.01)
    if moment == "any":
        await asyncio.sleep(delay)
    else:
        while not accepting.done() and (moment != "on disk" or _listing(editor.root) == before):
            await asyncio.sleep(0)
    await editor.kill()
    with contextlib.suppress(RuntimeError):
        await accepting
    world.seen["killed in mid-accept"] += accepting.exception() is not None
    editor.before_apply, editor.on_save = [], saving
    await _restart(world, [getattr(hunk, "target", hunk.file.name) for hunk in proposal.hunks])
    landed = landing.judge_accept(world, proposal, proposal.hunks, killed=True)
    world.seen[f"killed accept: {'finished' if landed else 'left pending'}"] += 1
    await decisions.conclude_if_decided(world, proposal)


def _listing(root):
    return set(root.rglob("*"))
