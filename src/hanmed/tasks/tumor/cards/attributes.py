"""The attributes of a tumour report's entities."""

import re
from typing import Any

from hanmed.context.fields import DEFINITE, SUSPECTED
from hanmed.core.spans import Span
from hanmed.tasks.tumor import schema
from hanmed.tasks.tumor.reading import spread
from hanmed.tasks.tumor.reading.report import Report
from hanmed.tasks.tumor.reading.verdicts import verdicts_of
from hanmed.tasks.tumor.words import cues, sizes, values
from hanmed.tasks.tumor.words.sites import read_site

_MOST_CUES = 50  # bounds the work for each entity, however long the text
_NERVES, _VESSELS = re.compile("神经"), re.compile("[脉血巴]管|[动静]脉|mvi|[癌瘤]栓|lvsi")


def _certainty_of_spread(span: Span, organ: str | None, report: Report) -> str:
    """By the word for a metastasis in its own sentence, or else by the surest in the record."""
    first, last = report.sentences.around(span.start, span.end)
    own = cues.pattern("metastasis").search(report.text, span.end, last) or cues.pattern("metastasis").search(
        report.text, first, last
    )
    words = [own.span()] if own else verdicts_of(report).spread_cues[:_MOST_CUES]
    if not own:
        words = [word for word in words if read_site(report.clause(*word)[0][-12:] or "?").organ == organ] or words
    assertions = [assertion for word in words if (assertion := report.assertion(*word)).holds]
    is_suspected = (
        all(own.suspected for own in assertions) if assertions else report.assertion(span.start, span.end).suspected
    )
    return SUSPECTED if is_suspected else DEFINITE


def _of_finding(span: Span, wording: str, report: Report) -> dict[str, Any]:
    match span.label:
        case schema.PRIMARY_SIZE:
            return {"mm": sizes.millimetres(wording)}
        case schema.HISTOLOGY:
            terms = report.terms_within(span.start - 12, span.end)
            kinds = (term.kind for term in terms if span.start < term.end and not term.is_general)
            return {"morphology": next((kind.code for kind in kinds), None)}
        case schema.GRADE:
            return {"grade": values.grade(wording)}
        case schema.TNM:
            return {"tnm": values.tnm(wording)}
        case schema.STAGE:
            return {"stage": values.stage(wording)}
        case schema.NODE_COUNT:
            return dict(
                zip(("nodes_positive", "nodes_examined"), values.node_count(wording) or (None, None), strict=True)
            )
        case schema.BIOMARKER:
            return dict(zip(("name", "result"), values.biomarker(wording) or (None, None), strict=True))
        case schema.DIAGNOSIS_DATE:
            return {"date": values.date_of(wording)}
    is_present = values.is_present(wording) and report.assertion(span.start, span.end).holds
    if span.label == schema.MARGIN:
        return {"margin_involved": is_present}
    return {
        "vascular_invasion": is_present if _VESSELS.search(wording) else None,
        "perineural_invasion": is_present if _NERVES.search(wording) else None,
    }


def attributes_of(spans: list[Span], report: Report, only_organ: str | None) -> list[dict[str, Any]]:
    """A primary site's code and certainty are its tumour's, and are filled in later."""
    found: list[dict[str, Any]] = []
    sites = spread.sites_of(spans, report)
    for span in spans:
        wording = report.text[span.start : span.end]
        if span.label == schema.PRIMARY_SITE:
            found.append(read_site(wording, only_organ)._asdict() | {"icd10": None, "certainty": SUSPECTED})
        elif span.label == schema.METASTATIC_SITE:
            site = sites[span]
            found.append(site._asdict() | {"certainty": _certainty_of_spread(span, site.organ, report)})
        else:
            found.append(_of_finding(span, wording, report))
    deposits = [own for span, own in zip(spans, found, strict=True) if span in sites]
    definite = {own["name"] for own in deposits if own["certainty"] == DEFINITE}
    for own in deposits:  # one definite mention settles every mention of that site
        own["certainty"] = DEFINITE if own["name"] in definite else SUSPECTED
    return found
