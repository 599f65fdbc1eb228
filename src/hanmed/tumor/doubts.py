"""Reasons for a person to check a report, whatever the tagger's scores say."""

from bisect import bisect_left
from typing import Any

from hanmed.extraction.decoding import Span
from hanmed.labels import METASTATIC_SITE, PRIMARY_SITE
from hanmed.tumor import cues
from hanmed.tumor.statements import Statement


def _states_an_unnamed_metastasis(stated: list[Statement], spread: list[Span], text: str) -> bool:
    starts, sites = [span.start for span in spread], {text[span.start : span.end] for span in spread}
    for statement in (statement for statement in stated if statement.role == "metastasis"):
        before, after = cues.sentence(text, statement.start, statement.end)
        first, last = statement.start - len(before), statement.end + len(after)
        if bisect_left(starts, first) == bisect_left(starts, last) and not any(s in before + after for s in sites):
            return True
    return False


def _leaves_part_of_a_list(spread: list[Span], text: str) -> bool:
    """As when only 肝 is found in 肝、脾转移. The 、 after a number only numbers an impression."""
    before = {s.start - 1 for s in spread if text.endswith("、", 0, s.start) and not text[s.start - 2].isdigit()}
    after = {span.end for span in spread if text.startswith("、", span.end)}
    return bool(before - after or {at + 1 for at in after} - {span.start for span in spread})


def is_doubtful(
    spans: list[Span], attributes: list[dict[str, Any]], stated: list[Statement], state: str, text: str
) -> bool:
    spread = [span for span in spans if span.label == METASTATIC_SITE]
    primaries = {own["name"] for span, own in zip(spans, attributes, strict=True) if span.label == PRIMARY_SITE}
    sizes = {tuple(own["mm"]) for own in attributes if "mm" in own}
    return (
        (state != "none" and not spans)
        or (not primaries and any(statement.role == "malignant" for statement in stated))
        or max(len(primaries), len(sizes)) > 1  # often one tumour, worded twice
        or _states_an_unnamed_metastasis(stated, spread, text)
        or _leaves_part_of_a_list(spread, text)
        or cues.affirms(text, "brain_tumour")  # these are registered even when they are benign
    )
