import pytest

from tests.neovim.editor import neovim, served


@pytest.fixture
async def nvim(root, agent, request):
    """With the plugin, once its server answers."""
    options = dict(getattr(request, "param", {}))
    async with neovim(root, terminal=options.pop("terminal", False)) as editor:
        await editor.start_plugin(**options)
        await served(agent)
        yield editor
