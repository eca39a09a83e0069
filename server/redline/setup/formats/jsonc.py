"""JSON, with comments and trailing commas.

Those are blanked out, keeping every position, so the standard parser can check the text and find
each value in it. Changes are then spliced into the original.
"""

import json
import re
from typing import Any, NamedTuple

from redline.setup.formats.lines import line_ending
from redline.setup.setting import Setting

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/", re.S)
_TRAILING_COMMA = re.compile(rf"({_STRING}|[\[{{]\s*,)|,(?=\s*[\]}}])")
_TOKEN = re.compile(r"[^\s,:]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_decode = json.JSONDecoder().raw_decode


class _Node(NamedTuple):
    key: str | None
    value: Any
    start: int  # of the key, if it has one
    value_start: int
    end: int


def load(text: str) -> Any:
    return _Document(text).data


def holds(text: str, setting: Setting) -> bool:
    document = _Document(text)
    if setting.kind != "scaffold":
        return setting.held_by(document.data)
    node = document.find(setting.keys)
    if node and not isinstance(node.value, type(setting.value)):
        wanted = "a list" if isinstance(setting.value, list) else "an object"
        problem = f"{'.'.join(setting.keys) or 'The top level'} should be {wanted}"
        raise json.JSONDecodeError(problem, text, node.value_start)
    # An empty one is laid out afresh when it is filled, so its old form has to be kept.
    return bool(node and node.value)


def put(text: str, setting: Setting) -> tuple[str, str | None]:
    document = _Document(text)
    node = document.find(setting.keys)
    if node is None and not setting.keys:
        return text + document.render(setting.value, "") + document.eol, None
    if node is None:
        parent = document.find(setting.keys[:-1])
        assert parent, "scaffolds are put first"
        return document.add(parent, setting.keys[-1], setting.value), None
    if setting.kind == "item":
        return document.add(node, None, setting.value), None
    was = text[node.value_start : node.end]
    if setting.kind == "scaffold" and (node.value == setting.value or _COMMENT.search(was)):
        return text, was
    return document.replace(node, document.render(setting.value, document.indent(node))), was


def take(text: str, setting: Setting, was: str | None) -> str:
    document = _Document(text)
    node = document.find(setting.keys)
    if node is None:
        return text
    if setting.kind == "item":
        items = [item for item in document.members(node) if item.value == setting.value]
        return document.remove(items[-1]) if items else text
    if setting.kind == "scaffold":
        unused = {_squeezed(json.dumps(setting.value)), _squeezed(was or "")}
        if _squeezed(text[node.value_start : node.end]) not in unused:
            return text
    if was is not None:
        return document.replace(node, was)
    if setting.keys:
        return document.remove(node)
    return text[: node.start] + text[node.end :].removeprefix(document.eol)


class _Document:
    def __init__(self, text: str) -> None:
        self.text = text
        self.eol = line_ending(text)
        self._code = _blanked(_COMMENT, text)
        self._plain = _blanked(_TRAILING_COMMA, self._code)
        self.data = json.loads(self._plain) if text.strip() else None
        indented = re.search(r'^([ \t]+)"', text, re.M)
        self._unit = indented[1] if indented else "  "

    def find(self, keys: list[str]) -> _Node | None:
        if not self.text.strip():
            return None
        start = self._next(0)
        node = _Node(None, self.data, start, start, len(self._plain.rstrip()))
        for key in keys:
            named = [member for member in self.members(node) if member.key == key]
            if not named:
                return None
            node = named[-1]  # as in every agent's parser
        return node

    def members(self, node: _Node) -> list[_Node]:
        found: list[_Node] = []
        at = node.value_start + 1
        while isinstance(node.value, dict | list) and (start := self._next(at)) < node.end - 1:
            key, at = _decode(self._plain, start) if isinstance(node.value, dict) else (None, start)
            value_start = self._next(at)
            value, at = _decode(self._plain, value_start)
            found.append(_Node(key, value, start, value_start, at))
        return found

    def indent(self, node: _Node) -> str:
        line = self.text[self.text.rfind("\n", 0, node.start) + 1 : node.start]
        return line[: len(line) - len(line.lstrip())]

    def render(self, value: object, indent: str | None) -> str:
        """On one line if there is no indent."""
        unit = None if indent is None else self._unit
        rendered = json.dumps(value, indent=unit, ensure_ascii=False)
        escaped = _SURROGATE.sub(lambda found: f"\\u{ord(found[0]):x}", rendered)
        return escaped.replace("\n", self.eol + (indent or ""))

    def replace(self, node: _Node, value: str) -> str:
        return self.text[: node.value_start] + value + self.text[node.end :]

    def add(self, parent: _Node, key: str | None, value: object) -> str:
        text, close = self.text, parent.end - 1
        label = "" if key is None else f"{self.render(key, None)}: "
        at = len(text[:close].rstrip())  # after any comments
        members = self.members(parent)
        if not members:
            outer = self.indent(parent)
            inner = outer + self._unit
            closing = "" if "\n" in text[at:close] else self.eol + outer
            piece = self.eol + inner + label + self.render(value, inner) + closing
            return text[:at] + piece + text[at:]
        last = members[-1]
        past_comma = self._code.find(",", last.end, close) + 1
        if "\n" not in text[parent.value_start : last.start]:
            piece = f" {label}{self.render(value, None)}"
            at = past_comma or last.end
        else:
            piece = self.eol + self.indent(last) + label + self.render(value, self.indent(last))
        if past_comma:
            return f"{text[:at]}{piece},{text[at:]}"
        return f"{text[: last.end]},{text[last.end : at]}{piece}{text[at:]}"

    def remove(self, node: _Node) -> str:
        before, after = self.text[: node.start].rstrip(), self.text[node.end :]
        code_before, code_after = self._code[: node.start].rstrip(), self._code[node.end :]
        follows_comment = before != self.text[: len(code_before)] and not before.endswith("*/")
        if code_after.lstrip().startswith(","):
            comma = code_after.index(",")
            after = after[:comma] + after[comma + 1 :]
        elif code_before.endswith(","):
            before = before[: len(code_before) - 1] + before[len(code_before) :]
        if follows_comment and after.partition("\n")[0].strip():
            before += self.eol  # or the comment would swallow the rest of the line
        return before + after

    def _next(self, at: int) -> int:
        found = _TOKEN.search(self._plain, at)
        assert found, "the text has been parsed"
        return found.start()


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)


def _squeezed(text: str) -> str:
    return "".join(text.split())
