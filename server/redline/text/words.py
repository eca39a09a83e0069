"""Word-level differences, for people and models to read."""

import re
from itertools import accumulate

from redline.text.align import Block, blocks
from redline.text.text import Text

_TOKEN = re.compile(r"[A-Za-z0-9_À-ÖØ-öø-ɏͰ-ԯ]+|[ \t]+|.", re.DOTALL)
_WITHIN_WORD = re.compile(rb"[\w\x80-\xff]{2}")


def within_word(text: Text, offset: int) -> bool:
    """Whether the characters on both sides of the offset belong to one word."""
    return offset > 0 and bool(_WITHIN_WORD.fullmatch(text.slice(offset - 1, offset + 1)))


def tokens(string: str) -> list[str]:
    return _TOKEN.findall(string)


def word_blocks(old: str, new: str, *, bridge: int = 0) -> list[Block]:
    """The differing runs, in characters. Runs at most `bridge` apart on a line become one."""
    old_tokens, new_tokens = tokens(old), tokens(new)
    old_at = [0, *accumulate(map(len, old_tokens))]
    new_at = [0, *accumulate(map(len, new_tokens))]
    found: list[Block] = []
    for i, next_i, j, next_j in blocks(old_tokens, new_tokens):
        block = Block(old_at[i], old_at[next_i], new_at[j], new_at[next_j])
        gap = old[found[-1].old_end : block.old_start] if found else "\n"
        if len(gap) <= bridge and "\n" not in gap:
            found[-1] = found[-1]._replace(old_end=block.old_end, new_end=block.new_end)
        else:
            found.append(block)
    return found
