"""Where clauses, lines and sentences end, in a view's folded text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

Place = tuple[int, int]

SENTENCE_MARKS = "。;!"
REACH = 200  # no cue governs further, even in text without punctuation

_SENTENCE_END = re.compile(f"[{SENTENCE_MARKS}】]|(?=【)")
# A view has a space where the text had a line break. One beside a mark, or between two words of Latin letters, is none.
_LINE_END = re.compile(rf"{_SENTENCE_END.pattern}| (?<![,、:(] )(?![,、:()?])(?:(?<![!-~] )|(?![!-~]))")
_CLAUSE_END = re.compile(rf"[,?]|{_LINE_END.pattern}|\d(?<=[\u4e00-\u9fff]\d)\.(?=[^\d])")
_ENDS = {"sentence": _SENTENCE_END, "line": _LINE_END, "clause": _CLAUSE_END}


class Units:
    """A text's clauses, lines or sentences. Each has its closing mark."""

    def __init__(self, text: str, unit: str) -> None:
        self._edges = [0, *map(re.Match.end, _ENDS[unit].finditer(text)), len(text)]

    def __iter__(self) -> Iterator[Place]:
        return ((start, end) for start, end in pairwise(self._edges) if start < end)

    def around(self, start: int, end: int) -> Place:
        """The unit or units that hold a span, cut off at a cue's reach."""
        edges, last = self._edges, len(self._edges) - 1
        first = edges[bisect_right(edges, start, 0, last) - 1]
        stop = edges[bisect_right(edges, end - 1 if end > start else end, 0, last)]
        return first if first > start - REACH else start - REACH, stop if stop < end + REACH else end + REACH
