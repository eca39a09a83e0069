"""Real VS Code, as code-server, in a throwaway profile with the packaged extension."""

import contextlib
import json
import os
import re
import secrets
import subprocess
from pathlib import Path

import psutil

from tests.harness.programs import VSIX

SETTINGS = {
    "files.autoSave": "off",  # as on the desktop
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.tips.enabled": False,
    "chat.disableAIFeatures": True,
    "telemetry.telemetryLevel": "off",
    "extensions.autoCheckUpdates": False,
    "typescript.disableAutomaticTypeAcquisition": True,
    "json.schemaDownload.enable": False,
    "npm.fetchOnlinePackageInfo": False,
    "git.enabled": False,
    "security.workspace.trust.enabled": False,
}


class Profile:
    """Works for desktop `code` too, which takes the same options."""

    def __init__(self, program, folder):
        self.folder = Path(folder)
        self.home = self.folder / "redline"
        self.command = [program, "--user-data-dir", self.folder / "data"]
        self.command += ["--extensions-dir", self.folder / "extensions"]
        self.env = os.environ | {
            "PATH": os.pathsep.join([str(Path(program).parent), os.environ["PATH"]]),
            "REDLINE_HOME": str(self.home),
            "CODE_SERVER_CONFIG": str(self.folder / "config.yaml"),
            "PASSWORD": secrets.token_hex(4),
            "EXTENSIONS_GALLERY": "{}",
        }
        self.configure({})

    def configure(self, settings):
        path = self.folder / "data" / "User" / "settings.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(SETTINGS | settings))

    def install(self, vsix=VSIX):
        command = [*self.command, "--install-extension", vsix]
        subprocess.run(command, env=self.env, check=True, stdout=subprocess.DEVNULL)

    @contextlib.contextmanager
    def serve(self, auth="none"):
        """Gives code-server's address, on loopback."""
        options = ["--auth", auth, "--bind-addr", "127.0.0.1:0", "--disable-telemetry"]
        options += ["--disable-update-check", "--disable-workspace-trust"]
        options += ["--session-socket", self.folder / "session.sock"]
        log = self.folder / "code-server.log"
        with log.open("w") as output:
            self.process = psutil.Popen(
                [*self.command, *options],
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            while not (found := re.search(r"listening on (http://\S+/)", log.read_text())):
                with contextlib.suppress(psutil.TimeoutExpired):
                    raise RuntimeError(f"exit {self.process.wait(0.05)}: {log.read_text()}")
            yield found[1]
        finally:
            kill_tree(self.process)


def kill_tree(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        for each in [process, *process.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                each.kill()
