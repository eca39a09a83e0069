"""Laws that hold for any text."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redline.text import align, search
from redline.text import text as text_module
from redline.text.change import Change, Shift
from redline.text.diff import differences, places, trimmed
from redline.text.preview import preview
from redline.text.text import Text
from redline.text.unified import unified

lines = st.lists(st.sampled_from(["a\n", "b\n", "é\n", "è\n", "}\n", "\n", "c d\n", "😀", "😁"]))
texts = lines.map(lambda parts: "".join(parts).encode())


@pytest.fixture(autouse=True, params=[4, align.MAX_CELLS], ids=["capped", "exact"])
def limits(monkeypatch, request):
    monkeypatch.setattr(text_module, "CHUNK_SIZE", 4)
    monkeypatch.setattr(align, "MAX_CELLS", request.param)


@given(texts, texts)
def test_every_kind_of_diff_leads_to_the_new_text(old, new):
    before = Text.of(old)
    for changes in differences(before, Text.of(new)), places(old, new), list(trimmed(old, new)):
        assert before.replace(changes).raw() == new
        for start, end, data in changes:
            assert (old[start:end].decode(), data.decode()) != ("", "")


@given(texts, texts)
def test_a_unified_diff_patches_the_old_text_into_the_new(old, new):
    before = Text.of(old)
    diff = unified(before, differences(before, Text.of(new)), 10**6)
    source, patched, at = old.decode().split("\n"), [], 0
    for line in filter(None, diff.text.split("\n")):
        if header := re.match(r"@@ -(\d+),", line):
            patched += source[at : int(header[1]) - 1]
            at = int(header[1]) - 1
            continue
        if line[0] != "+":
            assert source[at] == line[1:]
            at += 1
        if line[0] != "-":
            patched.append(line[1:])
    assert diff.complete
    assert "\n".join(patched + source[at:]).encode() == new


@given(texts, texts)
def test_a_preview_shows_the_lines_that_the_change_gives(old, new):
    before = Text.of(old)
    for change in places(old, new):
        view = preview(before, change)
        added = ["".join(span.text for span in line).replace("·", " ") for line in view.added]
        shown = old.decode().split("\n")
        shown[view.line : view.line + len(view.removed)] = added
        assert "\n".join(shown).encode() == before.replace([change]).raw()


@given(texts, texts, st.data())
def test_a_range_that_is_not_touched_keeps_its_text(old, new, data):
    start, end = sorted(data.draw(st.integers(0, len(old))) for _ in range(2))
    distance = Shift(differences(Text.of(old), Text.of(new))).of(start, end)
    assert distance is None or new[start + distance : end + distance] == old[start:end]


@pytest.mark.parametrize(
    ("change", "distance"),
    [
        ((2, 2, b"xx"), 2),
        ((4, 4, b"xx"), 0),
        ((3, 3, b"x"), None),
        ((0, 2, b""), -2),
        ((1, 3, b""), None),
    ],
)
def test_text_inserted_at_an_edge_stays_outside_the_range(change, distance):
    assert Shift([Change(*change)]).of(2, 4) == distance


@settings(max_examples=50)
@given(st.text("ab", max_size=200), st.sets(st.text("ab", min_size=6, max_size=9), min_size=8))
def test_a_batch_finds_what_single_searches_find(text, words):
    needles = [word.encode() for word in words]
    haystack = search.Haystack(text.encode(), needles)
    for needle in needles:
        for overlapping in True, False:
            alone = search.occurrences(text.encode(), needle, overlapping=overlapping)
            assert list(haystack.find(needle, overlapping=overlapping)) == list(alone)
