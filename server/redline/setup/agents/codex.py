"""Codex. Nothing removes its apply_patch tool, so the hook does all the denying."""

import os
from collections.abc import Iterator
from typing import Any

from redline.setup import git, globs
from redline.setup.agents.base import (
    LONG_WAIT_SECONDS,
    TIMEOUT_SECONDS,
    Agent,
    Obstacle,
    folder_from,
    in_json,
)
from redline.setup.config import load
from redline.setup.ledger import Setup
from redline.setup.project import Project
from redline.setup.setting import SERVER, Setting, dig, lookup
from redline.workspace.paths import canonical, project_root

_HOOKS = ["hooks", "PreToolUse"]
_DENIED = ("deny", "none")


class Codex(Agent):
    name = "codex"
    title = "Codex"
    programs = ("codex",)
    wait_seconds = LONG_WAIT_SECONDS
    page_bytes = 32_000

    def user_folder(self) -> str:
        return folder_from("CODEX_HOME", "~/.codex")

    def settings(self, project: Project) -> list[Setting]:
        config = project.own(".codex", "config.toml") or self.in_user_folder("config.toml")
        # A linked work tree gets its hooks from the main checkout.
        hooks = project.own(".codex", "hooks.json", folder=git.in_main_checkout(project.root))
        server = project.server_entry() | {
            "required": True,  # Otherwise a slow start silently drops the tools.
            "tool_timeout_sec": TIMEOUT_SECONDS,
            "default_tools_approval_mode": "approve",
            "omit_tools_from": ["deferred", "code_mode"],
        }
        hook = self.hook_group(project.hook_line())
        return [
            Setting(canonical(config), "toml", "entry", ["mcp_servers", SERVER], server),
            in_json(hooks or self.in_user_folder("hooks.json"), "item", _HOOKS, hook),
        ]

    def read_rules(self, root: str) -> list[str]:
        found = []
        for path, access in _filesystem_rules([load(file) for file in self._sources(root)]):
            inner = access if isinstance(access, dict) else {".": access}
            for glob in (glob for glob, value in inner.items() if value in _DENIED):
                if path in (":workspace_roots", ":project_roots"):
                    found += globs.under(root, root, glob)
                elif not path.startswith(":"):
                    found += globs.anywhere(root, f"{path}/{glob}".removesuffix("/."))
        # A rule for a folder around the project gives way to the project's own access.
        return [glob for glob in found if glob != globs.EVERYTHING]

    def obstacles(self, setup: Setup) -> Iterator[Obstacle]:
        user = load(self.in_user_folder("config.toml"))
        names = (setup.root, project_root(setup.root), git.in_main_checkout(setup.root))
        if not any(lookup(user, "projects", name, "trust_level") == "trusted" for name in names):
            yield Obstacle(
                "Codex does not trust this project, so it ignores the project's settings.",
                "Start Codex here and trust the folder.",
            )
        for file in self._sources(setup.root):
            if lookup(load(file), "features", "hooks") is False:
                yield Obstacle(
                    "Hooks are off, so apply_patch is still on.",
                    f"Remove features.hooks from {file}.",
                )
        hook = next(setting for setting in setup.settings if setting.keys == _HOOKS)
        groups = dig(load(hook.file), *_HOOKS, kind=list)
        place = groups.index(hook.value) if hook.value in groups else len(groups)
        suffix = f":pre_tool_use:{place}:0"
        if not any(
            canonical(key.removesuffix(suffix)) == hook.file
            and lookup(state, "trusted_hash")
            and lookup(state, "enabled") is not False
            for key, state in dig(user, "hooks", "state", kind=dict).items()
        ):
            yield Obstacle(
                "Codex silently skips a hook until you trust it, so apply_patch is still on.",
                "Run /hooks in Codex and trust Redline's hook.",
            )

    def _sources(self, root: str) -> list[str]:
        folders = dict.fromkeys([project_root(root), root])
        local = [os.path.join(folder, ".codex", "config.toml") for folder in folders]
        return [self.in_user_folder("config.toml"), *local]


def _filesystem_rules(configs: list[Any]) -> Iterator[tuple[str, Any]]:
    """Of the default permission profile and those that it extends."""

    def last(*keys: str) -> str:
        return next(filter(None, (dig(c, *keys, kind=str) for c in reversed(configs))), "")

    seen, profile = set(), last("default_permissions")
    while profile and profile not in seen:
        seen.add(profile)
        for config in configs:
            yield from dig(config, "permissions", profile, "filesystem", kind=dict).items()
        profile = last("permissions", profile, "extends")
