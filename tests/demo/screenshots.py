"""`make screenshots`: takes the pictures in docs/images from real VS Code."""

import asyncio
import os
import tempfile

from playwright.async_api import expect

from tests.demo.script import PROPOSALS, create_project
from tests.harness.agent import direct_agent
from tests.harness.programs import ROOT
from tests.harness.workbench import running_vscode

SETTINGS = {
    "editor.minimap.enabled": False,
    "editor.occurrencesHighlight": "off",
    "editor.lightbulb.enabled": "off",
    "breadcrumbs.enabled": False,
}


async def take(vscode, root, theme, names):
    async def shoot(name):
        if name in names:
            await window.page.mouse.move(0, 0)
            await expect(window.status).not_to_contain_text("Analyzing", timeout=60_000)
            await window.page.wait_for_timeout(1500)  # for syntax colours and animations
            await window.page.screenshot(path=ROOT / "docs" / "images" / f"{names[name]}.png")

    settings = SETTINGS | {"workbench.colorTheme": theme}
    async with vscode.window(root, settings, size=(1120, 660), scale=1.5) as window:
        await window.run("Redline: Focus on Pending View")
        await window.show("cart.ts")
        with direct_agent(root, "Claude Code") as first, direct_agent(root, "Codex") as second:
            for agent, proposal in zip((first, first, second), PROPOSALS.items(), strict=True):
                await agent.propose_all(*proposal[1], description=proposal[0])
        await expect(window.lens("Accept")).to_have_count(3)
        await shoot("inline")

        await window.show("cart.ts", 10)
        await window.run("Redline: Open Proposal in the Diff Editor")
        await expect(window.page.locator(".multiDiffEditor")).to_contain_text("checkOut")
        await shoot("change-set")
        await window.keyboard.press("Alt+Shift+y")
        await window.pending(2)

        await window.show("cart.ts", 3)
        await window.keyboard.press("Alt+Shift+m")
        await expect(window.page.locator(".editor.modified").last).to_contain_text("reduce")
        await shoot("amend")


async def main():
    async with running_vscode() as vscode:
        os.environ["REDLINE_HOME"] = str(vscode.profile.home)
        for theme, names in [
            ("Dark Modern", {"inline": "review-dark", "amend": "amend"}),
            ("Light Modern", {"inline": "review-light", "change-set": "change-set"}),
        ]:
            with tempfile.TemporaryDirectory() as folder:
                await take(vscode, create_project(folder), theme, names)


asyncio.run(main())
