import pytest

from redline.text.change import Change
from redline.text.diff import places
from redline.text.preview import preview
from redline.text.text import Text


def view(text, old, new):
    start = text.encode().index(old.encode())
    return preview(Text.of(text), Change(start, start + len(old.encode()), new.encode()))


def test_a_small_change_stresses_whole_words_in_place():
    shown = view("f(handleClick)\n", "Click", "Submit")
    assert shown.inline
    assert [swap[:3] for swap in shown.swaps] == [(2, 13, "handleSubmit")]


def test_added_lines_remove_nothing():
    shown = view("a\nc\n", "a", "a\nb")
    assert (shown.line, shown.removed, shown.added) == (1, [], [[("b", False)]])


@pytest.mark.parametrize(
    ("old", "new", "added", "hidden"),
    [
        ("\tx", "  x", "··", "→"),
        ("x", "x ", "·", ""),
        ("x", "x\u202e", "<U+202E>", ""),
        ("x\u200b", "x", "", "<U+200B>"),
        ("x", "x\u3164", "<U+3164>", ""),
    ],
)
def test_what_cannot_be_seen_is_spelled_out(old, new, added, hidden):
    [swap] = view(old + "\n", old, new).swaps
    assert (swap.new, swap.hidden) == (added, hidden)


def test_a_huge_line_is_cut_to_the_change():
    shown = view("a " * 10**6 + "needle" + " b" * 10**6, "needle", "thread")
    assert sum(len(span.text) for span in shown.added[0]) < 500


def test_a_rewrite_is_not_split_at_blank_lines_and_brackets():
    old, new = b"a\nb\n}\n\nc\nd\nkeep\ne\n", b"A\n}\n\nB\nC\nD\nkeep\nE\n"
    assert [change.data for change in places(old, new)] == [b"A\n}\n\nB\nC\nD\n", b"E\n"]
