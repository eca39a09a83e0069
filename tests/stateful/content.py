"""The text of the files: look-alike lines, each between two lines that are unique.

    # a note                slot 0
    def tag_a():
        limit = 10          slot 1
    end tag_a
    def tag_b():            slot 2, a note, is empty
        limit = 10          slot 3
    end tag_b

Only slots change, and an empty one has no line. So any text says which file it is and what is in
each place, and the oracle never has to follow a position.
"""

import re
from dataclasses import dataclass, replace
from string import ascii_lowercase

# Most are another with a digit added or changed, which trims to an edit at the edge of a match.
VALUES = ["10", "100", "30", "300", "110", "25", "250", ""]

_BLOCK = re.compile(r"(?:# (.+)\n)?def (\w+)_[a-z]\(\):\n(?:    limit = (\d+)\n)?end \2_[a-z]\n")


def letters(number):
    """A name without digits, so that a value alone can be a unique match."""
    return "".join(ascii_lowercase[int(digit)] for digit in str(number))


def is_note(slot):
    return slot % 2 == 0


@dataclass(frozen=True)
class Content:
    tag: str
    slots: tuple[str, ...]
    eol: str = "\n"

    @classmethod
    def parse(cls, text):
        blocks = _BLOCK.findall(text.replace("\r\n", "\n"))
        assert blocks, f"nobody wrote this text: {text!r}"
        slots = tuple(value for note, _, body in blocks for value in (note, body))
        content = cls(blocks[0][1], slots, "\r\n" if "\r" in text else "\n")
        assert content.text == text, f"nobody wrote this text: {text!r}"
        return content

    def __getitem__(self, slot):
        return self.slots[slot]

    def __repr__(self):
        return f"{self.tag}[{'|'.join(self.slots)}]"

    @property
    def bodies(self):
        return range(1, len(self.slots), 2)

    @property
    def text(self):
        return self.before(len(self.slots))

    def having(self, values):
        """A copy with these values, by slot."""
        return replace(self, slots=tuple(values.get(*each) for each in enumerate(self.slots)))

    def differences(self, other):
        return [slot for slot, value in enumerate(self.slots) if value != other[slot]]

    def line(self, slot):
        if not self[slot]:
            return ""
        return ("# " if is_note(slot) else "    limit = ") + self[slot] + self.eol

    def landmark(self, slot):
        """The unique line after a slot."""
        name = f"{self.tag}_{ascii_lowercase[slot // 2]}"
        return (f"def {name}():" if is_note(slot) else f"end {name}") + self.eol

    def between(self, first, end):
        return "".join(self.line(slot) + self.landmark(slot) for slot in range(first, end))

    def before(self, slot):
        return self.between(0, slot)

    def line_number(self, slot):
        """Counts from 0."""
        return self.before(slot).count("\n")
