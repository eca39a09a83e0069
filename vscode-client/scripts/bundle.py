"""Fills `bundled/` with the server and its libraries, for each Python that has wheels here.

Compiled modules carry their Python version in the file name, so all versions share one folder.
"""

import filecmp
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
CLIENT = Path(__file__).resolve().parent.parent
BUNDLED = CLIENT / "bundled"
CONSTRAINTS = CLIENT.parent / "server" / "constraints.txt"


def install(wheel: str, python: str, target: Path) -> bool:
    command = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--only-binary", ":all:"]
    options = ["--python-version", python, "--target", str(target), "-c", str(CONSTRAINTS)]
    options += ["--python", sys.executable, "--refresh-package", "redline-lsp"]
    return subprocess.run([*command, *options, wheel], check=False).returncode == 0


def merge(source: Path, library: Path) -> None:
    for file in filter(Path.is_file, source.rglob("*")):
        name = file.relative_to(source)
        if name.parts[0] in ("bin", ".lock") or name.name in ("direct_url.json", "uv_cache.json"):
            continue  # These name paths of the machine that built them.
        if not (library / name).exists():
            (library / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, library / name)
        elif name.suffix == ".py" and not filecmp.cmp(file, library / name, shallow=False):
            sys.exit(f"{name} differs between Python versions. Pin one release of its package.")


def main(wheel: str) -> None:
    shutil.rmtree(BUNDLED, ignore_errors=True)
    covered = []
    for python in PYTHONS:
        with tempfile.TemporaryDirectory() as folder:
            if not install(wheel, python, Path(folder)):
                print(f"Python {python} lacks a wheel here, so the bundle stops before it.")
                break
            merge(Path(folder), BUNDLED / "lib")
            covered.append(python)
    if not covered:
        sys.exit("No Python version could be bundled.")
    (BUNDLED / "pythons.txt").write_text(f"{covered[0]} to {covered[-1]}")
    shutil.copy(Path(__file__).with_name("launch.py"), BUNDLED)


if __name__ == "__main__":
    main(sys.argv[1])
