import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redline.lsp.documents.mirror import replay
from redline.lsp.ranges import to_ranges
from redline.text import text as text_module
from redline.text.text import Text, to_lf
from tests.harness.model import Document

AWKWARD = ["a", "b", " ", "é", "中", "🚀", "\n", "\r\n", "\r", "\f", "\v", "\x85", "\u2028"]
texts = st.lists(st.sampled_from(AWKWARD), max_size=30).map("".join)


@pytest.fixture(autouse=True)
def tiny_chunks(monkeypatch):
    monkeypatch.setattr(text_module, "CHUNK_SIZE", 3)


def edges(text):
    return [i for i in range(len(text) + 1) if text[max(0, i - 1) : i + 1] != "\r\n" or not i]


def last(text, changes, units="utf-16"):
    return list(replay(text, changes, units))[-1].after


@pytest.mark.parametrize("units", ["utf-8", "utf-16", "utf-32"])
@settings(max_examples=200)
@given(start=texts, data=st.data())
def test_the_mirror_equals_the_model_after_random_edits(units, start, data):
    model, mirror = Document(start, units), Text.of(start)
    for _ in range(data.draw(st.integers(1, 4))):
        changes = []
        for _ in range(data.draw(st.integers(1, 4))):
            ends = sorted(data.draw(st.sampled_from(edges(model.text))) for _ in range(2))
            changes.append(model.change(model.span(*ends), data.draw(texts)[:6]))
        mirror = last(mirror, changes, units)
        assert mirror.raw() == model.text.encode()
        assert mirror.digest == Text.of(model.text).digest
        assert mirror.last_line == len(model.lines) - 1
    indexes = edges(model.text)
    offsets = [len(to_lf(model.text[:index].encode())) for index in indexes]
    assert to_ranges(mirror, zip(offsets, offsets, strict=True), units) == [
        model.span(index, index) for index in indexes
    ]


def change(line, column, end_line, end_column, text):
    start, end = {"line": line, "character": column}, {"line": end_line, "character": end_column}
    return {"range": {"start": start, "end": end}, "text": text}


def test_a_column_past_the_end_of_the_line_means_its_end():
    assert last(Text.of("ab\r\ncd"), [change(0, 99, 0, 99, "!")]).raw() == b"ab!\r\ncd"


def test_a_column_past_the_end_follows_the_change_before_it():
    changes = [change(0, 9, 0, 9, "123"), change(0, 3, 0, 3, "!")]
    assert last(Text.of("ab"), changes).raw() == b"ab1!23"


def test_the_line_after_the_last_means_the_end_of_the_text():
    assert last(Text.of("ab\ncd"), [change(1, 0, 2, 0, "x\n")]).raw() == b"ab\nx\n"


@pytest.mark.parametrize(
    "bad",
    [
        change(0, 1, 0, 1, "x"),
        change(5, 0, 5, 0, "x"),
        change(0, 2, 0, 0, ""),
        change(-1, 0, 0, 0, ""),
    ],
)
def test_an_impossible_range_is_an_error(bad):
    with pytest.raises(ValueError, match=r"position|range"):
        last(Text.of("🚀\n"), [bad])
