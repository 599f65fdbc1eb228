"""What a statement rests on: a request form, a clinician, cytology, a biopsy or a resection."""

from bisect import bisect_right
from collections.abc import Sequence
from enum import IntEnum
from functools import cache

from hanmed.context.boundaries import Place as Stretch
from hanmed.context.reading import Reading
from hanmed.core.lexicon import Lexicon, spellings
from hanmed.tasks.tumor.words.vocabulary import vocabulary

_REACH = 150  # of a word for a kind of evidence
_LEAD = 40  # how far before 病理 the text may say what was sent


class Rank(IntEnum):
    """How far a statement can be trusted, against another about the same tumour."""

    REQUEST = 0
    CLINICAL = 1
    CYTOLOGY = 2
    BIOPSY = 3
    RESECTION = 4


_OF_SENT = {"cytology": Rank.CYTOLOGY, "biopsy": Rank.BIOPSY, "resection": Rank.RESECTION, "operation": Rank.RESECTION}


@cache
def _lexicon() -> Lexicon[str]:
    kinds = vocabulary("cues")["evidence"].items()
    return Lexicon({word: kind for kind, patterns in kinds for own in patterns.split() for word in spellings(own)})


class Evidence:
    """The words of one report that name a kind of evidence. A specimen in brackets is a pathologist's."""

    def __init__(self, reading: Reading, specimens: Sequence[Stretch]) -> None:
        self._reading = reading
        text = reading.text
        words = [
            (start, kind)
            for start, end, kind in _lexicon().find(text)
            if not (text[start].isascii() and any(own.isascii() and own.isalpha() for own in self._beside(start, end)))
        ]
        self._words = sorted([*words, *((start, "pathology") for start, _ in specimens)])
        self.kinds = {kind for _, kind in self._words}

    def _beside(self, start: int, end: int) -> str:
        return self._reading.text[max(start - 1, 0) : start] + self._reading.text[end : end + 1]

    def _within(self, start: int, end: int) -> list[tuple[int, str]]:
        return self._words[bisect_right(self._words, (start,)) : bisect_right(self._words, (end,))]

    def is_surgical(self, at: int) -> bool:
        """Whether a surgeon says it, of what was seen during an operation."""
        kinds = [kind for _, kind in self._within(at - _REACH, at) if kind != "operation"]
        return kinds[-1:] == ["surgery"]

    def rank_at(self, at: int) -> Rank:
        """By its section, and by the last word for a kind of evidence that stands before it."""
        section = self._reading.section_at(at)
        if section.kind == "request" and self._reading.text.find("。", section.body, at) < 0:
            return Rank.REQUEST
        before = [word for word in self._within(at - _REACH, at) if word[1] != "operation"]
        if not before or before[-1][1] in ("imaging", "later_care", "surgery"):
            return Rank.CLINICAL
        # 病理 and 免疫组化 do not say what was sent, but a word shortly before them may.
        sent = [kind for _, kind in self._within(before[-1][0] - _LEAD, at) if kind in _OF_SENT]
        if sent[-2:] == ["cytology", "biopsy"]:  # 细针穿刺
            return Rank.CYTOLOGY
        if sent:
            return _OF_SENT[sent[-1]]
        is_resected = any(kind == "resection" for _, kind in self._within(at - _REACH, at + _REACH))
        return Rank.RESECTION if is_resected else Rank.BIOPSY
