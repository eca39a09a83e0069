"""Finds the programs that the tests drive. Run as a module, it installs those named."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / ".tools"
VSIX = ROOT / "dist" / "redline.vsix"
REDLINE = shutil.which("redline", path=Path(sys.executable).parent)

CONDA_FORGE = {"code-server": "code-server=4.114", "nvim": "nvim=0.12"}
DEBIAN = {"chromium": ["chromium", "fonts-dejavu-core"], "ip": ["iproute2"]}
OTHER_NAMES = {"chromium": ["chromium-browser", "google-chrome"]}


def find(program):
    path = os.pathsep.join([str(TOOLS / program / "bin"), os.environ["PATH"]])
    names = [program, *OTHER_NAMES.get(program, [])]
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None)


def missing(program):
    how = "install micromamba" if program in CONDA_FORGE else "run as root on Debian"
    return f"{program} is missing. Put it on PATH, or {how} and it will be installed."


def require(program):
    """Skips the test without it, except in CI."""
    import pytest

    return find(program) or (pytest.fail if os.environ.get("CI") else pytest.skip)(missing(program))


def install(program):
    conda = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    if find(program):
        pass
    elif program in CONDA_FORGE and conda:
        channel = ["--override-channels", "-c", "conda-forge"]
        target = ["-p", TOOLS / program, CONDA_FORGE[program]]
        subprocess.run([conda, "create", "-q", "-y", *channel, *target], check=False)
    elif program in DEBIAN and shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"], check=False)
        packages = ["--no-install-recommends", *DEBIAN[program]]
        subprocess.run(["apt-get", "install", "-qq", "-y", *packages], check=False)
    return find(program)


if __name__ == "__main__":
    absent = [program for program in sys.argv[1:] if not install(program)]
    for program in absent:
        print(f"{missing(program)} Its tests cannot run.", file=sys.stderr)
    sys.exit(bool(absent and os.environ.get("CI")))
