"""These tests run the reviewer for files on disk in this process, behind its real socket."""

import contextlib

import pytest

from redline.review.settings import Settings
from tests.harness.on_disk import OnDisk


@pytest.fixture
async def start(root):
    """Starts one more reviewer of the project."""
    async with contextlib.AsyncExitStack() as stack:
        yield lambda **settings: stack.enter_async_context(OnDisk(root, Settings(**settings)))


@pytest.fixture(autouse=True)
async def reviewer(start):
    return await start(auto_accept=("**",))


@pytest.fixture
def manual(reviewer):
    reviewer.rules.settings = Settings()
    return reviewer


@pytest.fixture
def file(root):
    def create(content, name="f"):
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return create
