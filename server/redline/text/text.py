"""An immutable text that is cheap to change, to keep old versions of, and to search.

Offsets count the UTF-8 bytes of the text with every line break as one LF. The real line endings
are kept beside that form. Only LF, CRLF and CR break lines, as in LSP.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate

from xxhash import xxh3_64, xxh3_128_hexdigest

from redline.text.change import Change

CHUNK_SIZE = 16_384


def to_bytes(string: str) -> bytes:
    # An editor's buffer can hold half a surrogate pair.
    return string.encode("utf-8", "surrogatepass")


def to_str(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def to_lf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def inside_character(data: bytes, offset: int) -> bool:
    return offset < len(data) and data[offset] & 0xC0 == 0x80


def _line_starts(data: bytes) -> Sequence[int]:
    return array("I", accumulate(map(len, data.splitlines(keepends=True)), initial=0))


def _digest(parts: Iterable[bytes]) -> str:
    state = xxh3_64()
    for part in parts:
        state.update(part)
    return state.hexdigest()


def name_of(data: bytes) -> str:
    """A hash that is wide enough to store the data under."""
    return xxh3_128_hexdigest(data)


class Chunk:
    """A run of whole lines, shared by every version that has not changed it."""

    def __init__(self, raw: bytes) -> None:
        self.raw = raw
        self.lf = to_lf(raw)
        self.breaks = self.lf.count(b"\n")
        self.crs = 0 if self.lf is raw else raw.count(b"\r")

    @cached_property
    def starts(self) -> Sequence[int]:
        return _line_starts(self.lf)

    @cached_property
    def name(self) -> str:
        return name_of(self.raw)

    @cached_property
    def _raw_starts(self) -> Sequence[int]:
        return _line_starts(self.raw)

    def line_at(self, offset: int) -> int:
        return min(bisect_right(self.starts, offset) - 1, self.breaks)

    def raw_offset(self, offset: int) -> int:
        if len(self.raw) == len(self.lf):
            return offset
        line = self.line_at(offset)
        return self._raw_starts[line] + offset - self.starts[line]


def _chunked(raw: bytes) -> list[Chunk]:
    """Cuts only after an LF, so that no later change can join a CR and an LF across a cut."""
    chunks, start = [], 0
    while len(raw) - start > 2 * CHUNK_SIZE and (end := raw.find(b"\n", start + CHUNK_SIZE) + 1):
        chunks.append(Chunk(raw[start:end]))
        start = end
    if start < len(raw):
        chunks.append(Chunk(raw[start:]))
    return chunks


class Text:
    def __init__(self, chunks: list[Chunk]) -> None:
        self.chunks = chunks or [Chunk(b"")]
        self.offsets = [0, *accumulate([len(chunk.lf) for chunk in self.chunks])]
        self._lines = [0, *accumulate([chunk.breaks for chunk in self.chunks])]
        self.size = self.offsets[-1]
        self.last_line = self._lines[-1]

    @classmethod
    def of(cls, content: str | bytes) -> "Text":
        return cls(_chunked(to_bytes(content) if isinstance(content, str) else content))

    def lf(self) -> bytes:
        return b"".join([chunk.lf for chunk in self.chunks])

    def raw(self) -> bytes:
        return b"".join([chunk.raw for chunk in self.chunks])

    @cached_property
    def digest(self) -> str:
        """Names the text as an agent reads it, so whatever its line endings."""
        return _digest([chunk.lf for chunk in self.chunks])

    @cached_property
    def raw_digest(self) -> str:
        return _digest([chunk.raw for chunk in self.chunks])

    def reads_as(self, other: "Text") -> bool:
        return self is other or (self.size == other.size and self.digest == other.digest)

    @cached_property
    def _endings(self) -> dict[bytes, int]:
        crs = sum([chunk.crs for chunk in self.chunks])
        crlfs = crs and sum([len(chunk.raw) for chunk in self.chunks]) - self.size
        return {b"\n": self.last_line - crs, b"\r\n": crlfs, b"\r": crs - crlfs}

    @property
    def eol(self) -> bytes:
        """The most common line ending."""
        return max(self._endings, key=self._endings.__getitem__)

    @property
    def endings(self) -> set[bytes]:
        return {ending for ending, count in self._endings.items() if count}

    @property
    def line_count(self) -> int:
        """Lines as people count them: a final line break does not start another."""
        return self.last_line + (self.line_start(self.last_line) < self.size)

    def line_at(self, offset: int) -> int:
        index = self._chunk_at(offset)
        return self._lines[index] + self.chunks[index].line_at(offset - self.offsets[index])

    def line_start(self, line: int) -> int:
        if line > self.last_line:
            return self.size
        index = bisect_right(self._lines, line, hi=len(self.chunks)) - 1
        return self.offsets[index] + self.chunks[index].starts[line - self._lines[index]]

    def line_end(self, line: int) -> int:
        """Where the line ends, before its break."""
        return self.line_start(line + 1) - 1 if line < self.last_line else self.size

    def slice(self, start: int, end: int) -> bytes:
        first = self._chunk_at(start)
        base = self.offsets[first]
        if end <= self.offsets[first + 1]:
            return self.chunks[first].lf[start - base : end - base]
        spanned = self.chunks[first : bisect_left(self.offsets, end)]
        return b"".join([chunk.lf for chunk in spanned])[start - base : end - base]

    def raw_slice(self, start: int, end: int) -> bytes:
        """As `slice`, with the real line endings."""
        (first, left), (last, right) = self._locate_raw(start), self._locate_raw(end)
        if first == last:
            return self.chunks[first].raw[left:right]
        between = [chunk.raw for chunk in self.chunks[first + 1 : last]]
        return b"".join([self.chunks[first].raw[left:], *between, self.chunks[last].raw[:right]])

    def character_start(self, offset: int) -> int:
        """The nearest offset at or before this one that is in the text and between characters."""
        offset = max(0, min(offset, self.size))
        index = self._chunk_at(offset)
        while inside_character(self.chunks[index].lf, offset - self.offsets[index]):
            offset -= 1
        return offset

    def raw_offsets(self, offsets: Iterable[int]) -> list[int]:
        """Where these offsets are in `raw()`."""
        bases = [0, *accumulate([len(chunk.raw) for chunk in self.chunks])]
        return [bases[index] + within for index, within in map(self._locate_raw, offsets)]

    def with_eol(self, changes: Iterable[Change]) -> list[Change]:
        """The same changes, with this text's line ending on the lines they add."""
        eol = self.eol
        return [Change(start, end, data.replace(b"\n", eol)) for start, end, data in changes]

    def replace(self, changes: Sequence[Change]) -> "Text":
        """Makes the changes, inserting their data as it is."""
        if not changes:
            return self
        chunks: list[Chunk] = []
        pieces: list[bytes] = []
        index = kept = 0
        for start, end, data in changes:
            first, cut = self._locate_raw(start)
            if first > index:
                if pieces:
                    chunks += _chunked(b"".join([*pieces, self.chunks[index].raw[kept:]]))
                    index += 1
                chunks += self.chunks[index:first]
                pieces, kept = [], 0
            pieces += self.chunks[first].raw[kept:cut], data
            index, kept = self._locate_raw(end)
        chunks += _chunked(b"".join([*pieces, self.chunks[index].raw[kept:]]))
        return Text(chunks + self.chunks[index + 1 :])

    def _chunk_at(self, offset: int) -> int:
        return bisect_right(self.offsets, offset, hi=len(self.chunks)) - 1

    def _locate_raw(self, offset: int) -> tuple[int, int]:
        index = self._chunk_at(offset)
        return index, self.chunks[index].raw_offset(offset - self.offsets[index])
