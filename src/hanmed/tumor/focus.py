"""Leaves out the sentences of a report that describe nothing, which brings its evidence together."""

import re

from hanmed.tumor import cues

_SENTENCE = re.compile("[^。;]+[。;]*")
_DENIED = re.compile(r"(?:未见|无)[^,。; ]{0,16}")
_MEASURED = re.compile("[cm]m|[厘毫]米|[㎝㎜]")


def focus(text: str) -> list[tuple[int, int]]:
    """The spans of the sentences that name a tumour, or a lesion that they do not deny."""
    always = cues.pattern("malignant", "metastasis", "treated").search
    if_affirmed = cues.pattern("tumour", "mass", "lesion").search
    return [
        match.span()
        for match in _SENTENCE.finditer(text)
        if always(sentence := match[0]) or _MEASURED.search(sentence) or if_affirmed(_DENIED.sub("", sentence))
    ]
