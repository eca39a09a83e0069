"""Redline's own folder, which only its user can enter."""

import os


def home() -> str:
    return os.path.abspath(os.environ.get("REDLINE_HOME") or os.path.expanduser("~/.redline"))


def private_folder(*names: str) -> str:
    """The home, or a folder in it, created if need be."""
    os.makedirs(home(), mode=0o700, exist_ok=True)
    os.chmod(home(), 0o700)
    folder = os.path.join(home(), *names)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    return folder
