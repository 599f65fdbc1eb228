"""Whether a record is text that a model can read at all."""

import re
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hanmed.core.reasons import EMPTY, GARBLED, NOT_CHINESE, PARTLY_GARBLED, RTF, Reason
from hanmed.core.view import code_points

COMMON = Path(__file__).with_name("common.txt")  # made by tools/fit_text_tables.py

_OTHER, _COMMON, _RARE = range(3)
_RTF = re.compile(r"[\s\ufeff]*\{\\rtf")
# Real reports have at least 94% of common characters, and their misreadings in another encoding about 15%.
_LEAST_SHARE = 0.7
_STRETCH, _MOST_RARE_IN_A_STRETCH = 10, 5
# Real reports have a stray lost character here and there. A run of them is a lost word.
_LOST = re.compile(
    r"[\ufffd\udc80-\udcff](?:.?[\ufffd\udc80-\udcff]){2}|[\x80-\x9f\xa1-\xd6\xd8-\xff]{4}|\?{6}|\n\?{2,5}\s*$"
    r"|\{\\rtf|[<(\[][A-Z]{0,4}[BC]LOB[>)\]]|System\.Byte\["
)
_NOTHING = re.compile(r"[\W_]*|\W*(?:null|none|nan|n/?a)\W*", re.IGNORECASE)


@cache
def _kinds() -> NDArray[np.uint8]:
    kinds = np.full(0x10001, _OTHER, dtype=np.uint8)
    kinds[0x3400:0xA000] = kinds[0xE000:0xFB00] = _RARE  # misreadings also fall among the private characters
    kinds[0x3040:0x3130] = kinds[0x0400:0x0460] = _RARE  # and among kana, bopomofo and Cyrillic
    kinds[code_points("".join(COMMON.read_text("utf-8").split()))] = _COMMON
    return kinds


def fault_of(text: str, viewed: str) -> Reason | None:
    """Why the text cannot be read, or not all of it. `viewed` is its view."""
    if _RTF.match(text):
        return RTF
    kinds = _kinds().take(code_points(viewed), mode="clip")
    _, common, rare = np.bincount(kinds, minlength=3).tolist()
    has_lost = bool(_LOST.search(text))
    if (rare > 1 and common < _LEAST_SHARE * (common + rare)) or (has_lost and not common):
        return GARBLED
    if not common:
        return EMPTY if _NOTHING.fullmatch(viewed) else NOT_CHINESE
    if rare > 1 and not has_lost:
        places = np.flatnonzero(kinds[kinds != _OTHER] == _RARE)
        in_a_stretch = places[_MOST_RARE_IN_A_STRETCH:] - places[:-_MOST_RARE_IN_A_STRETCH] < _STRETCH
        # The last line is often an impression, from a column of its own.
        _, common, rare = np.bincount(kinds[viewed.rfind(" ") + 1 :], minlength=3).tolist()
        has_lost = bool(in_a_stretch.any()) or rare > max(common, 1)
    return PARTLY_GARBLED if has_lost else None
