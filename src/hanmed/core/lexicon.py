"""Finds any of many words in one pass over a text."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Generic, TypeVar

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

Value = TypeVar("Value")

_PART = re.compile(r"(?:\[([^\]]+)\]|<([^<>]+)>|(.))(\?)?")
_SURROGATE = re.compile("[\ud800-\udfff]")


def spellings(pattern: str) -> Iterator[str]:
    """Each word that a pattern stands for: [ab] is a or b, <ab|cd> is ab or cd, and ? makes a part optional."""
    parts = []
    for characters, words, single, optional in _PART.findall(pattern):
        choices = [own for word in words.split("|") for own in spellings(word)] if words else list(characters or single)
        parts.append([*choices, ""] if optional else choices)
    return map("".join, product(*parts))


def _encodable(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)


class Lexicon(Generic[Value]):
    """Of words that overlap, it finds the first and longest, unless it is asked for all that are `overlapping`."""

    def __init__(self, values: Mapping[str, Value], *, overlapping: bool = False) -> None:
        self._values, self._overlapping = list(values.values()), overlapping
        kind = MatchKind.Standard if overlapping else MatchKind.LeftmostLongest
        self._automaton = AhoCorasick(map(_encodable, values), kind, implementation=Implementation.ContiguousNFA)

    def find(self, text: str) -> list[tuple[int, int, Value]]:
        """The start, end and value of each word."""
        try:
            found = self._automaton.find_matches_as_indexes(text, self._overlapping)
        except UnicodeEncodeError:
            return self.find(_encodable(text))
        return [(start, end, self._values[number]) for number, start, end in found]
