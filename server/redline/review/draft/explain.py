"""Words the refusals that a model must be able to fix at the first try."""

import json
import re
import unicodedata
from itertools import islice

from redline.review.reply import Refusal, counted
from redline.text.align import shared_ends
from redline.text.near_miss import nearest
from redline.text.search import occurrences
from redline.text.text import Text, to_str
from redline.text.visible import code_point, shorten
from redline.text.words import word_blocks

LINE_NUMBER = re.compile(rb"^ *\d+\t", re.MULTILINE)
MAX_QUOTED = 3_000
MAX_LISTED = 5
# Counting overlapping matches reads the needle once for each.
MAX_COUNTING_BYTES = 200_000


def ambiguous(text: Text, data: bytes, old: bytes) -> Refusal:
    most = max(MAX_LISTED + 1, MAX_COUNTING_BYTES // max(len(old), 10))
    found = list(islice(occurrences(data, old, overlapping=True), most))
    count = len(found) if len(found) < most else max(most, data.count(old))
    lines = [
        f"old_string matches {'at least ' if len(found) == most else ''}{count} places:",
        *(_quote_line(text, at) for at in found[:MAX_LISTED]),
        *(["…"] if count > MAX_LISTED else []),
        "To change one, add neighbouring text to old_string and new_string until it is unique. "
        "To change them all, set replace_all to true.",
    ]
    return Refusal("ambiguous", "\n".join(lines), matches=count)


def _quote_line(text: Text, at: int) -> str:
    """The line at `at`, after the one before it, which often tells two matches apart."""
    line = text.line_at(at)
    quoted = []
    for number in range(max(0, line - 1), line + 1):
        start = text.character_start(max(text.line_start(number), (at - 60) * (number == line)))
        end = text.character_start(min(text.line_end(number), start + 160))
        quoted.append(to_str(text.slice(start, end)).strip())
    after = f"    (after: {shorten(quoted[0], 60)})" if line and quoted[0] else ""
    return f"line {line + 1}: {quoted[-1]}{after}"


def not_found(text: Text, data: bytes, old: bytes, new: bytes) -> Refusal:
    said = ["old_string is not in the file."]
    bare = LINE_NUMBER.sub(b"", old)
    numbered = bare != old and bool(bare)
    if numbered:
        said.append(
            "It has a line number prefix copied from read. Leave the number and its tab out of "
            "both old_string and new_string."
        )
    wanted = bare if numbered else old
    at = data.find(bare) if numbered else -1
    place = (at, at + len(bare)) if at >= 0 else nearest(text, data, wanted)
    if (done := _already(data, old, new, place)) is not None:
        said.append(
            f"new_string is already at line {text.line_at(done) + 1}, so this edit may have been "
            "made already."
        )
    if place:
        said += [*_differences(wanted, text, *place), *_resend(text, data, *place)]
    else:
        said.append("Nothing there is close to it. Read the file again and copy the text exactly.")
    return Refusal("not_found", "\n".join(said))


def _already(data: bytes, old: bytes, new: bytes, place: tuple[int, int] | None) -> int | None:
    """Where `new` stands, if that is a sign: it is there once, or in the very place meant."""
    if not new.strip() or new in old:
        return None
    found = list(islice(occurrences(data, new, overlapping=True), 2))
    if len(found) == 1:
        return found[0]
    return place[0] if place and data[place[0] : place[1]] == new else None


def _resend(text: Text, data: bytes, start: int, end: int) -> list[str]:
    first, last = text.line_at(start) + 1, text.line_at(max(start, end - 1)) + 1
    where = f"line {first}" if first == last else f"lines {first}-{last}"
    if end - start > MAX_QUOTED:
        return [f"The nearest text is at {where}. Read it there, and send a shorter old_string."]
    quoted = data[start:end]
    repeats = data.find(quoted) < start or data.find(quoted, start + 1) >= 0
    advice = ", with neighbouring text, since it occurs more than once" if repeats else ""
    return [
        f"The nearest text is at {where}. If you meant it, send what is between the markers as "
        f"old_string{advice}:",
        f"<<<\n{to_str(quoted)}\n>>>",
    ]


def _differences(old: bytes, text: Text, start: int, end: int) -> list[str]:
    sent, held = to_str(old), to_str(text.slice(start, end))
    first_line, most = text.line_at(start) + 1, 3
    if len(sent) > MAX_QUOTED:  # Only around the first difference.
        same = max(0, shared_ends(sent, held)[0] - 40)
        first_line, most = first_line + held.count("\n", 0, same), 1
        sent, held = sent[same : same + MAX_QUOTED], held[same : same + MAX_QUOTED]
    said = []
    for block in word_blocks(sent, held)[:most]:
        line = first_line + held.count("\n", 0, block.new_start)
        theirs = _describe(held[block.new_start : block.new_end])
        yours = _describe(sent[block.old_start : block.old_end])
        said.append(f"At line {line} the file has {theirs} where you sent {yours}.")
    return list(dict.fromkeys(said))


def _describe(run: str) -> str:
    if not run:
        return "nothing"
    if not run.strip(" \t\n"):
        names = {"\t": "tab", " ": "space", "\n": "line break"}
        return " and ".join(counted(run.count(c), name) for c, name in names.items() if c in run)
    run = shorten(run, 60)
    unusual = [
        c for c in dict.fromkeys(run) if not ((c.isascii() and c.isprintable()) or c in "\t\n")
    ]
    points = ", ".join(f"{code_point(c)} {unicodedata.name(c, '')}".strip() for c in unusual[:4])
    quoted = json.dumps(run, ensure_ascii=False)
    return f"{quoted} ({points})" if points else quoted
