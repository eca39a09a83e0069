"""Laws of composing changes."""

from hypothesis import given, settings
from hypothesis import strategies as st

from redline.text.change import Change, spliced
from redline.text.diff import reach
from redline.text.text import Text
from redline.text.trail import PINNED, REPORTED, Mark, Trail

WORDS = st.text("ab\n", max_size=6).map(str.encode)


@st.composite
def changes_to(draw, data):
    edges = sorted(draw(st.lists(st.integers(0, len(data)), max_size=6)))
    made = [Change(a, b, draw(WORDS)) for a, b in zip(edges[::2], edges[1::2], strict=False)]
    return [change for change in made if change.data or change.start < change.end]


@st.composite
def histories(draw):
    """A base, a trail with pinned marks and later changes, and the text that it leads to."""
    base = draw(st.text("ab\n", max_size=30)).encode()
    pinned = draw(changes_to(base))
    trail = Trail(Text.of(base), [Mark(*change, PINNED) for change in pinned])
    data = spliced(base, pinned)
    for _ in range(draw(st.integers(0, 4))):
        changes = draw(changes_to(data))
        trail, data = trail.followed(changes, REPORTED), spliced(data, changes)
    return base, trail, data


@settings(max_examples=400)
@given(histories())
def test_a_trail_leads_from_its_base_to_the_text(history):
    base, trail, data = history
    assert spliced(base, trail.changes()) == data
    assert trail.size == len(data)
    edges = [edge for mark in trail.marks for edge in mark[:2]]
    assert edges == sorted(edges)
    assert all(data[at : at + len(mark.data)] == mark.data for at, mark in trail.placed())


@given(histories(), st.data())
def test_a_range_that_nothing_cut_into_is_found_again(history, draws):
    base, trail, data = history
    start = draws.draw(st.integers(0, len(base)))
    end = draws.draw(st.integers(start, len(base)))
    if not any(mark.start < end and start < mark.end for mark in trail.marks):
        assert data[slice(*trail.span(start, end))] == base[start:end]


@given(histories(), st.data())
def test_the_origin_of_a_range_covers_it(history, draws):
    _, trail, data = history
    start = draws.draw(st.integers(0, len(data)))
    end = draws.draw(st.integers(start, len(data)))
    first, last = trail.origin(start, end)
    assert trail.before(first) <= start <= end <= trail.after(last)


@given(st.text("ab\n", max_size=30).map(str.encode), st.data())
def test_a_change_that_is_taken_back_leaves_no_trace(base, draws):
    for start, end, new in draws.draw(changes_to(base)):
        trail = Trail(Text.of(base)).followed([Change(start, end, new)], REPORTED)
        back = Change(start, start + len(new), base[start:end])
        assert not trail.followed([back], REPORTED).marks


def test_a_guessed_change_reaches_over_equal_lines_only():
    text = Text.of("top\n" + "same\n" * 200 + "sample\n")
    assert reach(text, Change(9, 14, b"")) == (4, 1004)
    assert reach(text, Change(9, 9, b"same\n")) == (4, 1004)
    assert reach(text, Change(9, 9, b"other\n")) == (9, 9)
