"""A tumour report's columns in a table, and its bars in a batch's summary."""

from bisect import bisect_left
from collections import Counter

from hanmed.core.columns import Column, listing, of_attribute, of_field
from hanmed.core.document import Document
from hanmed.core.schema import NAME, NOTHING_FOUND, Field, Name
from hanmed.core.task import STATUS_CHART, Totals
from hanmed.tasks.tumor.schema import (
    CERTAINTY,
    ICD10,
    LATERALITY,
    METASTATIC_SITE,
    MILLIMETRES,
    PRIMARY_SITE,
    PRIMARY_SIZE,
    SCHEMA,
)

_SIZE_LIMITS = [10, 20, 30, 50, 70]
SIZE_BARS = ["≤ 10 mm", "10–20 mm", "20–30 mm", "30–50 mm", "50–70 mm", "> 70 mm"]


def _of_primaries(field: Field, heading: str) -> Column:
    """A value for each primary site, with - for none, so that these columns line up."""

    def cell(document: Document, chinese: bool) -> str:
        sites = {e.attributes["name"]: e.attributes[field.key] for e in document.entities if e.label == PRIMARY_SITE}
        return (
            ",".join(field.spelt(value, chinese=chinese) or "-" for value in sites.values())
            if any(sites.values())
            else ""
        )

    return Column(Name(field.key, heading), cell)


COLUMNS = [
    of_field(SCHEMA.status, lambda document: [document.status]),
    _of_primaries(NAME, "原发部位规范名"),
    _of_primaries(ICD10, "建议ICD-10"),
    _of_primaries(LATERALITY, "侧别"),
    _of_primaries(CERTAINTY, "确定性"),
    of_attribute(MILLIMETRES),
    listing(
        Name("suspected_metastases", "疑似转移部位"),
        lambda document: (
            e.value
            for e in document.entities
            if e.label == METASTATIC_SITE and e.attributes["certainty"] == "suspected"
        ),
    ),
]


def totals(document: Document) -> Totals:
    values = {(STATUS_CHART, document.status or NOTHING_FOUND)}
    values |= {(e.label, e.attributes.get("organ") or e.value) for e in document.entities if e.label != PRIMARY_SIZE}
    if sizes := [length for entity in document.entities for length in entity.attributes.get("mm") or ()]:
        values.add((PRIMARY_SIZE, SIZE_BARS[bisect_left(_SIZE_LIMITS, max(sizes))]))
    return Counter(values)
