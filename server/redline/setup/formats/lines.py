"""A file of lines, such as git's list of excluded files. A setting's value is a run of lines."""

import re

from redline.setup.setting import Setting


def holds(text: str, setting: Setting) -> bool:
    return _find(text, setting) is not None


def put(text: str, setting: Setting) -> tuple[str, str | None]:
    return append(text, setting.value, breaks=1), None


def take(text: str, setting: Setting, was: str | None) -> str:
    found = _find(text, setting)
    return cut(text, *found.span(), breaks=1) if found else text


def line_ending(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def append(text: str, block: str, breaks: int) -> str:
    """Goes in before the last line break, so a file that lacks one stays that way."""
    if not text:
        return block + "\n"
    body = re.sub(r"\r?\n\Z", "", text)
    return body + ("\n" * breaks + block).replace("\n", line_ending(text)) + text[len(body) :]


def cut(text: str, start: int, end: int, breaks: int) -> str:
    gap = rf"(\r?\n){{1,{breaks}}}"
    if start == 0:
        return re.sub(rf"\A{gap}", "", text[end:])
    return re.sub(rf"{gap}\Z", "", text[:start]) + text[end:]


def _find(text: str, setting: Setting) -> re.Match[str] | None:
    block = r"\r?\n".join(map(re.escape, setting.value.split("\n")))
    return re.search(rf"^{block}(?=\r?$)", text, re.M)
