from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from hanmed.tagging.windows import cut


@given(st.text("肺癌。; ,", min_size=1, max_size=300), st.integers(4, 60), st.data())
def test_windows_cover_the_text_and_hold_each_entity_whole(text, size, data):
    overlap = data.draw(st.integers(0, size // 4))
    windows = cut(text, size=size, overlap=overlap)
    assert (windows[0].own_start, windows[-1].own_end) == (0, len(text))
    assert all(a.own_end == b.own_start for a, b in pairwise(windows))
    for window in windows:
        assert 0 < window.end - window.start <= size
        assert window.start <= max(window.own_start - overlap // 2, 0)
        assert window.end >= min(window.own_end + overlap // 2, len(text))


def test_cuts_at_sentence_ends():
    text = "右肺见结节,较前相仿。" * 30
    assert all(text[window.end - 1] == "。" for window in cut(text, size=100, overlap=12))


def test_head_and_tail_reads_both_ends_only():
    windows = cut("肺" * 50, size=10, overlap=2, mode="head_and_tail")
    assert [window[:2] for window in windows] == [(0, 10), (40, 50)]
