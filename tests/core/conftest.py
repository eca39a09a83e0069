"""These tests run the reviewer for files on disk in this process, behind its real socket."""

import pytest

from redline.bridge.listener import Listener
from redline.review.desk import Desk
from redline.review.settings import Settings
from redline.workspace.files import Files
from redline.workspace.history import History


@pytest.fixture(autouse=True)
async def reviewer(root):
    files = Files((str(root),), Settings(auto_accept=("**",)), print)
    files.desk = Desk(files, History())
    files.listener = Listener("terminal", files.desk.answer)
    await files.listener.start(files.folders)
    yield files
    files.listener.stop()


@pytest.fixture
def manual(reviewer):
    reviewer.settings = Settings()
    return reviewer


@pytest.fixture
def file(root):
    def create(content, name="f"):
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return create
