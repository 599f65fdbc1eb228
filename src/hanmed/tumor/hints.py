"""What the whole record says about each character, as an input to the network.

A tagger sees one window and forgets within it. With these hints, a mass in the findings is known to
lie in the organ that the impression diagnoses, however far apart they are and however rare the organ.
Stored models were trained on these bits: their meaning is part of the model format.
"""

import re
from itertools import pairwise

import numpy as np

from hanmed.core.view import Ids
from hanmed.tumor import cues
from hanmed.tumor.anatomy import mentions, organs, side_of

NAMES_ORGAN = 1
ABOUT_DIAGNOSED_ORGAN = 2
RECORD_HAS_CANCER = 4
HINT_COUNT = 8

_SENTENCE_END = re.compile("[。;]|$")
_REACH = 30


def _side(text: str, at: int) -> str | None:
    return side_of(text[max(at - 3, 0) : at])


def hints(text: str) -> Ids:
    found = np.zeros(len(text), dtype=np.int64)
    named = mentions(text)
    diagnosed: dict[str, set[str | None]] = {}
    has_cancer = False
    for cue in cues.pattern("malignant").finditer(text):
        if text.endswith("转移", 0, cue.start()) or cues.is_denied(text, *cue.span()):
            continue
        has_cancer = True
        lead = cues.sentence(text, *cue.span())[0][-_REACH:]
        if earlier := mentions(lead):
            organ = earlier[-1].organ
            sides = {_side(lead, mention.start) for mention in earlier if mention.organ == organ} - {None}
            diagnosed.setdefault(organ, set()).update(sides if organs()[organ].paired else ())

    for mention, following in pairwise([*named, None]):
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
    return found | (RECORD_HAS_CANCER * has_cancer)
