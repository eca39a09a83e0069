"""How each real agent is pointed at the scripted model, and how its own edit tools are called.

Nothing here mentions Redline to the agent. That is left to `redline setup`.
"""

import json
import platform

from tests.agents.install import modules
from tests.agents.model import URL
from tests.setup.project import put

ARCH = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine())


class Claude:
    name = "claude"
    prefix = "mcp__redline__"
    edit_tools = ("Edit", "Write")
    local_file = ".claude/settings.local.json"
    rule_against_secrets = (
        ".claude/settings.json",
        {"permissions": {"deny": ["Read(/secrets/**)"]}},
    )

    def prepare(self, home, root):
        return {
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def command(self):
        program = modules() / "@anthropic-ai" / f"claude-code-linux-{ARCH}" / "claude"
        return [program, "-p", "go", "--permission-mode", "acceptEdits"]

    def edit(self, path, old, new):
        change = {"file_path": path, "old_string": old, "new_string": new}
        return [("Read", {"file_path": path}), ("Edit", change)]

    def create(self, path, line):
        return [("Write", {"file_path": path, "content": f"{line}\n"})]


class Codex:
    name = "codex"
    prefix = "mcp__redline."
    edit_tools = ()  # No setting removes apply_patch.
    local_file = ".codex/config.toml"
    rule_against_secrets = (
        ".codex/config.toml",
        'default_permissions = "team"\n[permissions.team]\nextends = ":workspace"\n'
        '[permissions.team.filesystem.":workspace_roots"]\nsecrets = "deny"\n',
    )

    def prepare(self, home, root):
        settings = f"""
            model = "gpt-6-sol"
            model_provider = "scripted"
            check_for_update_on_startup = false
            analytics.enabled = false
            otel.metrics_exporter = "none"
            [model_providers.scripted]
            name = "scripted"
            base_url = "{URL}/v1"
            wire_api = "responses"
            env_key = "SCRIPTED_KEY"
            [projects.{json.dumps(str(root), ensure_ascii=False)}]
            trust_level = "trusted"
        """
        put(home / ".codex" / "config.toml", settings)
        return {"CODEX_HOME": str(home / ".codex"), "SCRIPTED_KEY": "dummy"}

    def command(self):
        options = ["--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"]
        return [modules() / ".bin" / "codex", "exec", *options, "go"]

    def edit(self, path, old, new):
        return self._patch(f"*** Update File: {path}\n@@\n-{old}\n+{new}")

    def create(self, path, line):
        return self._patch(f"*** Add File: {path}\n+{line}")

    def _patch(self, body):
        patch = json.dumps(f"*** Begin Patch\n{body}\n*** End Patch\n")
        return [("functions.exec", f"text(await tools.apply_patch({patch}))")]


class Gemini:
    name = "gemini"
    prefix = "mcp_redline_"
    edit_tools = ("replace", "write_file")
    local_file = ".gemini/settings.json"
    rule_against_secrets = (".geminiignore", "secrets/\n")

    def prepare(self, home, root):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        put(home / ".gemini" / "settings.json", settings)
        return {
            "GEMINI_CLI_HOME": str(home),
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": URL,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def command(self):
        options = ["-m", "gemini-2.5-pro", "--approval-mode", "auto_edit"]
        return [modules() / ".bin" / "gemini", *options, "-p", "go"]

    def edit(self, path, old, new):
        change = {"file_path": path, "old_string": old, "new_string": new}
        return [("replace", change | {"instruction": "Replace it."})]

    def create(self, path, line):
        return [("write_file", {"file_path": path, "content": f"{line}\n"})]


class Opencode:
    name = "opencode"
    prefix = "redline_"
    edit_tools = ("edit", "write")
    rule_against_secrets = ("opencode.json", {"permission": {"read": {"secrets/*": "deny"}}})

    def prepare(self, home, root):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
            "models": {"model": {}},
        }
        settings = {"model": "scripted/model", "provider": {"scripted": provider}}
        put(home / ".config" / "opencode" / "opencode.json", settings)
        off = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE"]
        # Before it loads any plugin it tries to fetch its SDK, which ours does not use.
        offline = {"npm_config_offline": "true"}
        return {f"OPENCODE_DISABLE_{name}": "1" for name in off} | offline

    def command(self):
        return [modules() / f"opencode-linux-{ARCH}" / "bin" / "opencode", "run", "go"]

    def edit(self, path, old, new):
        change = {"filePath": path, "oldString": old, "newString": new}
        return [("read", {"filePath": path}), ("edit", change)]

    def create(self, path, line):
        return [("write", {"filePath": path, "content": f"{line}\n"})]


CLIENTS = {client.name: client for client in (Claude(), Codex(), Gemini(), Opencode())}
