import pytest

from tests.harness.editor import RICH, running_editor


@pytest.fixture
async def plain(root):
    """An editor that speaks standard LSP only."""
    async with running_editor(root) as editor:
        yield editor


@pytest.fixture
async def editor(root):
    async with running_editor(root, declares=RICH) as editor:
        yield editor
