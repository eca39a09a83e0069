"""`redline doctor`."""

import argparse
import os

from redline.cli.common import show
from redline.setup.doctor import examine
from redline.workspace.paths import canonical


def configure(_name: str, _parser: argparse.ArgumentParser) -> None:
    """It takes no options: it checks what an agent started in this folder would find."""


def run(_name: str, _options: argparse.Namespace) -> int:
    failed = False
    for finding in examine(canonical(os.getcwd())):
        show(f"{finding.level:6}{finding.subject}: {finding.text}")
        if finding.fix:
            show(f"      {finding.fix}")
        failed |= finding.level == "FAIL"
    return int(failed)
