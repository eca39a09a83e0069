"""A file that is all Redline's. A setting's value is its text."""

from redline.setup.setting import Setting


def holds(text: str, setting: Setting) -> bool:
    return bool(text == setting.value)


def put(text: str, setting: Setting) -> tuple[str, str | None]:
    return setting.value, text or None


def take(text: str, setting: Setting, was: str | None) -> str:
    return was or ""
