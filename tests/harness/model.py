"""A strict model of an LSP document. It shares no code with the server's mirror."""

import re

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def _split(text):
    """The last line has no break, and may be empty."""
    lines = _LINE.findall(text)
    return lines[:-1] if text and text[-1] not in "\r\n" else lines


class Document:
    def __init__(self, text, units="utf-16"):
        self.lines = _split(text)
        self.version = 1
        self._codec, self._unit = _CODECS[units]
        self.undos, self.redos = [], []  # Each step is the changes that take it back, in order.

    @property
    def text(self):
        return "".join(self.lines)

    def point(self, index):
        """The position of a character index."""
        lines = _split(self.text[:index])
        column = len(lines[-1].encode(self._codec)) // self._unit
        return {"line": len(lines) - 1, "character": column}

    def span(self, start, end):
        return {"start": self.point(start), "end": self.point(end)}

    def change(self, span, new):
        """Fails on a position past the end of its line, or inside a character."""
        first, last = span["start"]["line"], span["end"]["line"]
        head = self.lines[first][: self._index(span["start"])]
        tail = self.lines[last][self._index(span["end"]) :]
        above = max(0, first - 1)  # Its CR may join an LF.
        lines = _split("".join(self.lines[above:first]) + head + new + tail)
        self.lines[above : last + 1] = lines if last == len(self.lines) - 1 else lines[:-1]
        return {"range": span, "text": new}

    def edit(self, changes):
        """Makes the (span, text) changes in turn, as one undo step."""
        self.redos.clear()
        return self._step(changes, self.undos)

    def undo(self):
        return self._step(self.undos.pop(), self.redos) if self.undos else []

    def redo(self):
        return self._step(self.redos.pop(), self.undos) if self.redos else []

    def _step(self, changes, stack):
        made, inverse = [], []
        for span, new in changes:
            inverse.append(({"start": span["start"], "end": self._end(span, new)}, self._at(span)))
            made.append(self.change(span, new))
        stack.append(inverse[::-1])
        return made

    def _at(self, span):
        first, last = span["start"]["line"], span["end"]["line"]
        text = "".join(self.lines[first:last]) + self.lines[last][: self._index(span["end"])]
        return text[self._index(span["start"]) :]

    def _end(self, span, new):
        """Where `new` ends once it has replaced the span."""
        *above, last = _split(new)
        column = 0 if above else span["start"]["character"]
        column += len(last.encode(self._codec)) // self._unit
        return {"line": span["start"]["line"] + len(above), "character": column}

    def _index(self, point):
        data = self.lines[point["line"]].rstrip("\r\n").encode(self._codec)
        assert point["character"] * self._unit <= len(data)
        return len(data[: point["character"] * self._unit].decode(self._codec))
