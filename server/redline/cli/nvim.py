"""`redline nvim`."""

import argparse
from pathlib import Path


def configure(_name: str, _parser: argparse.ArgumentParser) -> None:
    pass


def run(_name: str, _options: argparse.Namespace) -> int:
    print(Path(__file__).resolve().parents[1] / "nvim" / "init.lua")
    return 0
