"""The language server's resident memory over a long day."""

import random

from tests.bench.common import fresh_edits, row, source, table
from tests.harness.agent import direct_agent
from tests.harness.editor import RICH, running_editor

FILES = 200


async def run(root):
    table("Language server, after", "Resident, MB")
    async with running_editor(root, declares=RICH, autoAccept=["**"], save="never") as editor:

        async def report(label):
            await editor.settle()
            row(label, editor.process.memory_info().rss / 2**20)

        files, chooser = {f"{n}.js": source(500, seed=n) for n in range(FILES)}, random.Random(0)
        for name, lines in files.items():
            await editor.open(name, "".join(lines) + "\n")
        await report(f"opening {FILES} files of 500 lines")
        for count in range(1, 100_001):
            name, typed = f"{(count - 1) // 100 % FILES}.js", count % 2
            ends = {"line": 500, "character": 0}, {"line": 500, "character": 1 - typed}
            span = dict(zip(("start", "end"), ends, strict=True))
            editor.changed(name, [editor.documents[editor.uri(name)].change(span, "k" * typed)])
            if count % 100 == 0:
                await editor.settle()
            if count % 50_000 == 0:
                await report(f"{count:,} keystrokes")
        with direct_agent(root) as agent:
            for count in range(1, 10_001):
                name = f"{count % FILES}.js"
                assert (await agent.edit(name, *fresh_edits(files[name], 1, chooser)[0])).version
                if count in (2_000, 5_000, 10_000):
                    await report(f"{count:,} proposals")
