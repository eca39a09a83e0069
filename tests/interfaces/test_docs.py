"""Fails when a document or a client falls behind the server."""

import json
import re
from typing import get_args

import pytest

from redline import __version__
from redline.agent.tools import TOOLS
from redline.lsp import wire
from redline.review.reply import Code, Status
from redline.review.settings import DEFAULT_EXCLUDE
from redline.workspace.fence import ALWAYS_REVIEWED
from tests.harness.programs import ROOT

MANIFEST = json.loads((ROOT / "vscode-client/package.json").read_text())


@pytest.mark.parametrize("name", ["docs/protocol.md", "vscode-client/src/protocol.ts"])
def test_the_protocols_names_are_the_servers(name):
    served = {value for key, value in vars(wire).items() if key.isupper() and key[0] != "_"}
    assert set(re.findall(r"[`\"](redline[./]\w+)[`\"]", (ROOT / name).read_text())) == served


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("tools", [*get_args(Code), *get_args(Status), *TOOLS]),
        ("tools", [each.name for tool in TOOLS.values() for each in tool.parameters]),
        ("review", [*MANIFEST["contributes"]["configuration"]["properties"], *ALWAYS_REVIEWED]),
        ("files", DEFAULT_EXCLUDE),
    ],
)
def test_the_manual_names_it_all(page, names):
    words = re.split(r"[\s`?]+", (ROOT / "docs" / f"{page}.md").read_text())
    assert set(names) <= set(words)


def test_the_extension_and_the_server_agree():
    settings = MANIFEST["contributes"]["configuration"]["properties"]
    assert (MANIFEST["version"], tuple(settings["redline.exclude"]["default"])) == (
        __version__,
        DEFAULT_EXCLUDE,
    )


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text()):
            assert (page.parent / target).exists(), (page, target)
