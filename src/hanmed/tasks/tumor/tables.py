"""A tumour report's columns in a table, and its bars in a batch's summary."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from hanmed.context.fields import SUSPECTED
from hanmed.core.columns import Column, listing, of_field
from hanmed.core.document import Document
from hanmed.core.schema import NOTHING_FOUND, Name
from hanmed.core.task import STATUS_CHART, Totals
from hanmed.tasks.tumor.schema import (
    CARD,
    HISTOLOGY,
    METASTATIC_SITE,
    PRIMARY_SITE,
    PRIMARY_SIZE,
    SCHEMA,
)
from hanmed.tasks.tumor.words.places import of_code

_SIZE_LIMITS = [10, 20, 30, 50, 70]
SIZE_BARS = ["≤ 10 mm", "10–20 mm", "20–30 mm", "30–50 mm", "50–70 mm", "> 70 mm"]


def _cards(document: Document) -> Sequence[Mapping[str, Any]]:
    """A result that 0.2.0 stored has no cards, but its entities have a part of one."""
    if "tumors" in document.values:
        cards: Sequence[Mapping[str, Any]] = document.values["tumors"]
        return cards
    sites = {e.attributes["name"]: e.attributes for e in document.entities if e.label == PRIMARY_SITE}
    sizes = {tuple(e.attributes["mm"]): None for e in document.entities if e.label == PRIMARY_SIZE}
    pairs = zip_longest(sites.values(), map(list, sizes))
    return [(site | {"site": site["name"]} if site else {}) | {"size_mm": size} for site, size in pairs]


def _of_tumors(key: str, heading: Name | None = None) -> Column:
    """A value for each tumour, with - for none, so that these columns line up."""
    field = next(field for field in CARD if field.key == key)

    def cell(document: Document, chinese: bool) -> str:
        if not (cards := _cards(document)):
            return ""
        texts = [field.spelt(card.get(key), chinese=chinese) for card in cards]
        joint = "; " if key == "biomarkers" else ","
        return joint.join(text or "-" for text in texts) if any(texts) else ""

    return Column(heading or Name(key, field.name.zh), cell)


def _metastases(document: Document) -> Iterator[Mapping[str, Any]]:
    return (own for card in _cards(document) for own in card.get("metastases", ()))


def _suspected_metastases(document: Document) -> list[str]:
    """As they stand among the fields: as written, or as a person named them."""
    marked = (e for e in document.entities if e.label == METASTATIC_SITE)
    suspected = {e.value for e in marked if e.attributes["certainty"] == SUSPECTED}
    suspected.update(own["site"] for own in _metastases(document) if own["certainty"] == SUSPECTED)
    return [value for value in document.fields.get(METASTATIC_SITE, ()) if value in suspected]


def _metastatic_organs(document: Document) -> Iterator[str]:
    return (own["organ"] or own["site"] for own in _metastases(document))


def _regional_metastases(document: Document) -> Iterator[str]:
    return (own["site"] for own in _metastases(document) if own["regional"])


COLUMNS = [
    of_field(SCHEMA.status, lambda document: [document.status]),
    _of_tumors("site", Name("name", "原发部位规范名")),
    _of_tumors("icd10", Name("icd10", "建议ICD-10")),
    *map(_of_tumors, ("laterality", "histology", "morphology", "certainty", "basis", "date", "grade", "tnm", "stage")),
    _of_tumors("size_mm", Name("mm", "病灶大小(mm)")),
    listing(Name("suspected_metastases", "疑似转移部位"), _suspected_metastases),
    *map(_of_tumors, ("nodes_positive", "nodes_examined", "margin_involved", "vascular_invasion")),
    *map(_of_tumors, ("perineural_invasion", "biomarkers", "topography")),
    listing(Name("metastatic_organs", "转移器官"), _metastatic_organs),
    listing(Name("regional_metastases", "区域性转移"), _regional_metastases),
]
# What a registrar needs first.
FIRST = (
    "status",
    "needs_review",
    "name",
    "icd10",
    "laterality",
    "histology",
    "morphology",
    "certainty",
    "review_reasons",
)


def totals(document: Document) -> Totals:
    values = {(STATUS_CHART, document.status or NOTHING_FOUND)}
    for card in document.values["tumors"]:
        values.add((PRIMARY_SITE, of_code(card["topography"]).organ))
        values.update((METASTATIC_SITE, own["organ"] or own["site"]) for own in card["metastases"])
        if card["histology"]:
            values.add((HISTOLOGY, card["histology"]))
        if card["size_mm"]:
            values.add((PRIMARY_SIZE, SIZE_BARS[bisect_left(_SIZE_LIMITS, max(card["size_mm"]))]))
    return Counter(values)
