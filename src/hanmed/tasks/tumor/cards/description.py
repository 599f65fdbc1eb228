"""What a cancer registry needs beyond the spans: a card for each tumour, a status, and reasons to check."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import partial

from hanmed.context.fields import DEFINITE
from hanmed.core.spans import Span
from hanmed.core.task import Description
from hanmed.tasks.tumor.cards.attributes import attributes_of
from hanmed.tasks.tumor.cards.card import Finding, card_of
from hanmed.tasks.tumor.cards.doubts import Result, doubts
from hanmed.tasks.tumor.cards.exclusions import ruled_out
from hanmed.tasks.tumor.cards.status import status_of, status_of_tumour
from hanmed.tasks.tumor.reading.grouping import find_primaries
from hanmed.tasks.tumor.reading.primaries import Primary
from hanmed.tasks.tumor.reading.report import Report
from hanmed.tasks.tumor.reading.verdicts import verdicts_of
from hanmed.tasks.tumor.schema import METASTATIC_SITE, PRIMARY_SITE
from hanmed.tasks.tumor.words.places import UNKNOWN


def _owners(spans: list[Span], primaries: list[Primary], report: Report) -> Iterator[Primary | None]:
    """For each entity, the tumour that it is about: the one last named in or before its clause, or else the next."""
    marked = {span: primary for primary in primaries for span, _ in primary.marked}
    starts = {
        p: sorted([*(own.term.start for own in p.statements), *(own.start for own, _ in p.marked)]) for p in primaries
    }
    spreading = [p for p in primaries if not p.is_of_the_blood and any(s.kind.behaviour == 3 for s in p.statements)]

    def distance(span: Span, primary: Primary) -> tuple[bool, int]:
        last = report.clauses.around(span.start, span.end)[1]
        after = bisect_left(starts[primary], span.start)
        near = starts[primary][max(after - 1, 0) : after + 1]
        return min(((at >= last, abs(span.start - at)) for at in near), default=(True, 0))

    for span in spans:
        candidates = (spreading or primaries) if span.label == METASTATIC_SITE else primaries
        if span.label == PRIMARY_SITE:
            yield marked.get(span)
        elif len(candidates) < 2:
            yield next(iter(candidates), None)
        else:
            yield min(candidates, key=partial(distance, span))


def describe(spans: list[Span], report: Report) -> Description:
    primaries, _ = find_primaries(report, spans) if spans or report.terms else ([], [])
    has_spread = any(span.label == METASTATIC_SITE for span in spans) or bool(verdicts_of(report).spread_cues)
    if has_spread and not primaries:
        primaries = [Primary()]
    organs = {organ for primary in primaries for organ in primary.organs} - {UNKNOWN}
    attributes = attributes_of(spans, report, organs.pop() if len(organs) == 1 else None)
    owners = list(_owners(spans, primaries, report))
    tumors, statuses = [], []
    for primary in primaries:
        evidence = [
            Finding(number, spans[number], attributes[number]) for number, own in enumerate(owners) if own is primary
        ]
        card = card_of(report, primary, evidence)
        has_spread_for_sure = any(own["certainty"] == DEFINITE for own in card["metastases"])
        if has_spread_for_sure and not primary.marked:  # a cancer is certain, wherever it arose
            card["certainty"] = DEFINITE
        for own in evidence:
            if own.span.label == PRIMARY_SITE:
                own.attributes.update(icd10=card["icd10"] and card["icd10"][:3], certainty=card["certainty"])
        tumors.append(card)
        is_proven_by_spread = has_spread_for_sure and card["certainty"] != DEFINITE
        statuses.append("malignant" if is_proven_by_spread else status_of_tumour(report, primary, card))
    status = status_of(report, statuses)
    reasons = doubts(Result(report, spans, primaries, tumors, status))
    return Description(attributes, status, reasons, {"tumors": tumors, "ruled_out": ruled_out(report, tumors)})
