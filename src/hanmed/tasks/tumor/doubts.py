"""Reasons for a person to check a report, whatever the tagger's scores say."""

from bisect import bisect_left
from typing import Any

from hanmed.context.reading import Reading
from hanmed.core.reasons import Reason
from hanmed.core.spans import Span
from hanmed.tasks.tumor import cues
from hanmed.tasks.tumor.schema import METASTATIC_SITE, PRIMARY_SITE
from hanmed.tasks.tumor.statements import Statement

NO_SITE = Reason("no_site", "A cancer is stated, but its site was not found.", "提到了肿瘤，但未找到原发部位。")
SEVERAL = Reason("several_primaries", "It has several primary sites or sizes.", "有多个原发部位或大小。")
NO_METASTATIC_SITE = Reason(
    "no_metastatic_site", "A metastasis is stated, but its site was not found.", "提到了转移，但未找到转移部位。"
)
PART_OF_A_LIST = Reason("part_of_a_list", "Only part of a list of sites was found.", "并列的部位只找到了一部分。")
BRAIN = Reason("brain_tumour", "A brain tumour is registered even when benign.", "颅内肿瘤即使良性也须登记。")


def _states_an_unnamed_metastasis(stated: list[Statement], spread: list[Span], reading: Reading) -> bool:
    starts, sites = [span.start for span in spread], {reading.text[span.start : span.end] for span in spread}
    for statement in (statement for statement in stated if statement.role == "metastasis"):
        before, after = reading.sentence(statement.start, statement.end)
        first, last = statement.start - len(before), statement.end + len(after)
        if bisect_left(starts, first) == bisect_left(starts, last) and not any(s in before + after for s in sites):
            return True
    return False


def _leaves_part_of_a_list(spread: list[Span], reading: Reading) -> bool:
    """As when only 肝 is found in 肝、脾转移. The 、 after a number only numbers an impression."""
    before = {
        s.start - 1
        for s in spread
        if reading.text.endswith("、", 0, s.start) and not reading.text[s.start - 2].isdigit()
    }
    after = {span.end for span in spread if reading.text.startswith("、", span.end)}
    return bool(before - after or {at + 1 for at in after} - {span.start for span in spread})


def doubts(
    spans: list[Span], attributes: list[dict[str, Any]], stated: list[Statement], state: str, reading: Reading
) -> list[Reason]:
    spread = [span for span in spans if span.label == METASTATIC_SITE]
    primaries = {own["name"] for span, own in zip(spans, attributes, strict=True) if span.label == PRIMARY_SITE}
    sizes = {tuple(own["mm"]) for own in attributes if "mm" in own}
    found = {
        NO_SITE: (state != "none" and not spans) or (not primaries and any(s.role == "malignant" for s in stated)),
        SEVERAL: max(len(primaries), len(sizes)) > 1,  # often one tumour, worded twice
        NO_METASTATIC_SITE: _states_an_unnamed_metastasis(stated, spread, reading),
        PART_OF_A_LIST: _leaves_part_of_a_list(spread, reading),
        BRAIN: cues.affirms(reading, "brain_tumour"),
    }
    return [reason for reason, holds in found.items() if holds]
