"""The rule `forms`: adds the known findings that the tagger missed, as questions of a form or items of a history."""

import re

from hanmed.context.reading import Reading
from hanmed.core.lexicon import Lexicon
from hanmed.core.row import KNOWN, Row
from hanmed.core.spans import Span, without_conflicts

_ANSWER = re.compile(r"病?史| ?: ?[无有否是]|\([-+]\)")
_OPENS_AN_ITEM = "。;,、:) 认有无及"


def completed(spans: list[Span], reading: Reading, known: Lexicon[str]) -> list[Span]:
    """`known` gives each term of the vocabulary its label. A body part may lie within what is added."""
    text = reading.text
    asked = [
        Span(start, end, label, KNOWN)
        for start, end, label in known.find(text)
        if (not start or text[start - 1] in _OPENS_AN_ITEM) and _ANSWER.match(text, end)
    ]
    if not asked:
        return spans
    row = Row(span for span in spans if span.label != "ANATOMY")
    return without_conflicts([*spans, *filter(row.add, asked)], may_nest=True)
