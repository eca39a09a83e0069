import contextlib

from lsprotocol import types

from redline.bridge.registry import entries
from redline.lsp.server import create_server
from tests.harness.in_process import connect, keystroke
from tests.harness.waiting import until


async def test_keystrokes_leave_nothing_behind_in_pygls(root, agent):
    async with contextlib.AsyncExitStack() as cleanup:
        server = create_server(cleanup)
        send = connect(server, root, "f", "")
        await until(entries)
        before = len(server.protocol._request_futures)
        for version in range(2, 12):
            send(types.TEXT_DOCUMENT_DID_CHANGE, keystroke((root / "f").as_uri(), version, 0))
        assert len(server.protocol._request_futures) <= before
        assert "\tkkkkkkkkkk" in await agent.read("f")
