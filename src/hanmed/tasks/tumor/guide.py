"""What a tumour model's network is shown: the sentences that describe something, and hints from the whole record.

A tagger sees one window and forgets within it. With hints, a mass in the findings is known to lie in the organ that
the impression diagnoses, however far apart they are and however rare the organ.

This file is part of the model format. A stored network was trained on exactly what it gives, so it shares no code
or vocabulary with the rest of the task, and reads only the tables in the model's own folder.
"""

import json
import re
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hanmed.core.view import Ids

NAMES_ORGAN, ABOUT_DIAGNOSED_ORGAN, RECORD_HAS_CANCER, ABOUT_DIAGNOSED_SPREAD = 1, 2, 4, 8

_SENTENCE, _SENTENCE_END = re.compile("[^。;]+[。;]*"), re.compile("[。;]|$")
_SENTENCE_MARKS, _CLAUSE_MARKS = "。;!", "。;!,?"
_REACH, _REACH_OF_A_SITE, _LONGEST_DENIED_ITEM = 200, 30, 12


class _Mention(NamedTuple):
    start: int
    end: int
    organ: str


def tables_of_formats_1_and_2() -> dict[str, Any]:
    return dict(json.loads(Path(__file__).with_name("guide-of-formats-1-and-2.json").read_bytes()))


def _around(text: str, start: int, end: int, marks: str) -> tuple[str, str]:
    before, after = text[max(start - _REACH, 0) : start], text[end : end + _REACH]
    last = min((at for at in map(after.find, marks) if at >= 0), default=len(after))
    return before[max(map(before.rfind, marks)) + 1 :], after[:last]


def _side(text: str, at: int) -> str | None:
    return next((side for side in "左右" if side in text[max(at - 3, 0) : at]), None)


class TumorGuide:
    def __init__(self, tables: dict[str, Any]) -> None:
        """`organs` gives each name its organ, or null; `paired` lists organs; `cues` holds regular expressions.

        `spread`, which only later models have, is like `organs` for the places of metastases.
        """
        self.tables = tables
        self._organs: dict[str, str | None] = tables["organs"]
        self._paired = frozenset(tables["paired"])
        self._spread: dict[str, str | None] = tables.get("spread", {})
        self.hint_count = 16 if self._spread else 8
        self._names, self._places = (
            re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))
            for names in (self._organs, self._spread)
        )
        self._cues = {role: re.compile(pattern) for role, pattern in tables["cues"].items()}

    def focus(self, text: str) -> list[tuple[int, int]]:
        """The sentences that name a tumour or a size, or a lesion that they do not deny."""
        always, if_affirmed, denied = (
            self._cues[role] for role in ("always_read", "read_if_affirmed", "denied_phrase")
        )
        return [
            match.span()
            for match in _SENTENCE.finditer(text)
            if always.search(sentence := match[0]) or if_affirmed.search(denied.sub("", sentence))
        ]

    def _mentions(self, text: str) -> list[_Mention]:
        return [
            _Mention(*match.span(), organ) for match in self._names.finditer(text) if (organ := self._organs[match[0]])
        ]

    def _is_discounted(self, text: str, start: int, end: int) -> bool:
        cues = self._cues
        before, after = _around(text, start, end, _CLAUSE_MARKS)
        lead = _around(text, start, end, _SENTENCE_MARKS)[0]
        if cues["family"].search(before) or cues["dismissed"].match(after):
            return True
        if cues["sequel"].match(before) and cues["family"].search(lead.rsplit(",", 2)[-2:][0]):
            return True
        if cues["excludes"].match(before) and not cues["request"].search(lead):
            return True
        *earlier, governed = cues["denial"].split(before.rpartition(" ")[2])
        if not earlier or cues["turn"].search(governed):
            return False
        last_item = re.split("[、及或和]", governed)[-1]
        return len(last_item) <= _LONGEST_DENIED_ITEM and not cues["finding"].search(last_item)

    def _hint_spread(self, text: str, found: Ids) -> None:
        """Marks each sentence that names a kind of place in which the record diagnoses a metastasis."""
        diagnosed: set[str | None] = set()
        for cue in self._cues["metastasis"].finditer(text):
            if not self._is_discounted(text, *cue.span()):
                lead = _around(text, *cue.span(), _SENTENCE_MARKS)[0][-2 * _REACH_OF_A_SITE :]
                own = lead.rpartition("癌")[2]
                diagnosed.update(self._spread[name] for name in self._places.findall(own))
        diagnosed.discard(None)
        for sentence in _SENTENCE.finditer(text) if diagnosed else ():
            if not diagnosed.isdisjoint(self._spread[name] for name in self._places.findall(sentence[0])):
                found[sentence.start() : sentence.end()] |= ABOUT_DIAGNOSED_SPREAD

    def hints(self, text: str) -> Ids:
        found = np.zeros(len(text), dtype=np.int64)
        diagnosed: dict[str, set[str | None]] = {}
        has_cancer = False
        for cue in self._cues["malignant"].finditer(text):
            if text.endswith("转移", 0, cue.start()) or self._is_discounted(text, *cue.span()):
                continue
            has_cancer = True
            lead = _around(text, *cue.span(), _SENTENCE_MARKS)[0][-_REACH_OF_A_SITE:]
            if earlier := self._mentions(lead):
                organ = earlier[-1].organ
                sides = {_side(lead, mention.start) for mention in earlier if mention.organ == organ} - {None}
                diagnosed.setdefault(organ, set()).update(sides if organ in self._paired else ())

        for mention, following in pairwise([*self._mentions(text), None]):
            assert mention
            found[mention.start : mention.end] |= NAMES_ORGAN
            if mention.organ not in diagnosed:
                continue
            sides, side = diagnosed[mention.organ], _side(text, mention.start)
            if not sides or not side or side in sides:
                # Up to the next organ or the end of the sentence, the text describes this one.
                stop = _SENTENCE_END.search(text, mention.end, following.start if following else len(text))
                assert stop
                found[mention.start : stop.start()] |= ABOUT_DIAGNOSED_ORGAN
        if self._spread:
            self._hint_spread(text, found)
        return found | (RECORD_HAS_CANCER * has_cancer)
