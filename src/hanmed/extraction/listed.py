"""Finds a user's listed terms, which unlike forced ones never cut a longer word or entity."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

import rjieba

from hanmed.core.lexicon import Lexicon
from hanmed.core.spans import Span
from hanmed.formats.values import encodable

_CONTEXT = 5  # characters on each side of a term, to tell where the words around it end


def _is_latin(character: str) -> bool:
    return character.isascii() and character.isalpha()


def _cuts_a_word(text: str, start: int, end: int) -> bool:
    for edge in (start, end):
        if 0 < edge < len(text) and _is_latin(text[edge - 1]) and _is_latin(text[edge]):
            return True
    first = max(start - _CONTEXT, 0)
    window = encodable(text[first : end + _CONTEXT])
    edges = set(accumulate(map(len, rjieba.cut(window, False)), initial=first))
    return any(edge not in edges and not (text[edge - 1] + text[edge]).isascii() for edge in (start, end))


class Listed:
    def __init__(self, labels: Mapping[str, str]) -> None:
        """`labels` gives each folded term its label."""
        self._lexicon = Lexicon(labels)

    def find(self, text: str, entities: Sequence[Span]) -> Iterator[Span]:
        """In text order. A term may take the place of whole entities, but never of a part of one."""
        edges = sorted((span.start, span.end) for span in entities)
        starts, reached = [start for start, _ in edges], list(accumulate((end for _, end in edges), max))
        for start, end, label in self._lexicon.find(text):
            near = edges[bisect_right(reached, start) : bisect_left(starts, end)]
            cuts_an_entity = any(first < edge < last for first, last in near for edge in (start, end))
            if not cuts_an_entity and ((start, end) in near or not _cuts_a_word(text, start, end)):
                yield Span(start, end, label, 1.0)
