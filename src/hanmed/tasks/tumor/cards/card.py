"""A primary's report card, from its statements and the entities that are its evidence."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from hanmed.context.fields import DEFINITE, SUSPECTED
from hanmed.core.schema import Record
from hanmed.core.spans import Span
from hanmed.tasks.tumor import schema
from hanmed.tasks.tumor.reading import nodes
from hanmed.tasks.tumor.reading.evidence import Rank
from hanmed.tasks.tumor.reading.primaries import NOWHERE, Primary
from hanmed.tasks.tumor.reading.report import Report
from hanmed.tasks.tumor.words.codes import icd10
from hanmed.tasks.tumor.words.kinds import kind_of
from hanmed.tasks.tumor.words.places import NODES, Place
from hanmed.tasks.tumor.words.vocabulary import vocabulary

_KNOWN_BY_IMAGING = ("816", "817", "827", "828")  # tumours of the liver and the pituitary
_DISTANT_NODES = re.compile("锁骨上|腹主动脉|腹膜后")


class Finding(NamedTuple):
    number: int  # among the document's entities
    span: Span
    attributes: dict[str, Any]


def _labelled(evidence: Sequence[Finding], label: str) -> list[Finding]:
    return [own for own in evidence if own.span.label == label]


def _rank(report: Report, span: Span) -> float:
    """With surgery between imaging and pathology."""
    rank = report.rank_at(span.start)
    if rank == Rank.CLINICAL and report.evidence.is_surgical(span.start):
        return rank + 0.5
    return max(rank, Rank.CLINICAL)


def _size(report: Report, evidence: Sequence[Finding]) -> list[float] | None:
    sizes = [own for own in _labelled(evidence, schema.PRIMARY_SIZE) if own.attributes["mm"]]
    best = max(
        sizes,
        key=lambda own: (
            min(_rank(report, own.span), Rank.BIOPSY),
            max(own.attributes["mm"]),
            len(own.attributes["mm"]),
        ),
        default=None,
    )
    return list(best.attributes["mm"]) if best else None


def _best(report: Report, evidence: Sequence[Finding], label: str, key: str) -> Any:
    """The value that the best evidence gives, and of several the last."""
    stated = [own for own in _labelled(evidence, label) if own.attributes[key] is not None]

    def strength(own: Finding) -> tuple[Any, ...]:
        value, rank = own.attributes[key], report.rank_at(own.span.start)
        if label == schema.GRADE:
            return rank == Rank.RESECTION, rank >= Rank.CYTOLOGY, value
        is_pathological = "p" in (
            value[:2]
            if label == schema.TNM
            else report.text[max(own.span.start - 14, 0) : own.span.start].partition("t")[0][-2:]
        )
        return is_pathological, label == schema.TNM and "N" in value, own.number

    return max(stated, key=strength).attributes[key] if stated else None


def _verdict(evidence: Sequence[Finding], key: str) -> bool | None:
    found = [own.attributes[key] for own in evidence if own.attributes.get(key) is not None]
    return any(found) if found else None


def _metastases(report: Report, evidence: Sequence[Finding], place: Place, positive: int | None) -> list[Record]:
    stations = vocabulary("topography")["organs"].get(place.organ, {}).get("nodes", [])
    found: dict[str, Record] = {}
    for _, span, own in _labelled(evidence, schema.METASTATIC_SITE):
        is_resected = report.rank_at(span.start) == Rank.RESECTION and not _DISTANT_NODES.search(own["name"])
        is_regional = own["organ"] == NODES and (
            is_resected or any(station in own["name"].lower() for station in stations)
        )
        is_untold = own["organ"] == NODES and not is_regional and (own["name"] == NODES or not stations)
        found.setdefault(
            own["name"],
            Record(
                site=own["name"],
                organ=own["organ"],
                certainty=own["certainty"],
                regional=None if is_untold else is_regional,
            ),
        )
    if positive and not any(own["organ"] == NODES for own in found.values()):
        found[NODES] = Record(site=NODES, organ=NODES, certainty=DEFINITE, regional=True)
    return list(found.values())


def _basis(report: Report, primary: Primary) -> str:
    proven = [
        s
        for s in primary.statements
        if (s.rank > Rank.CLINICAL and not s.treated)
        or not (s.term.is_general or s.suspected or s.rank == Rank.REQUEST)
    ]
    if any(s.rank >= Rank.BIOPSY for s in proven):
        return "histology"
    if any(s.rank == Rank.CYTOLOGY for s in proven):
        return "cytology"
    is_seen = "imaging" in report.evidence.kinds or report.says("mass") or report.says("measured")
    # A carcinoma's type is known only from tissue, but imaging names some other kinds.
    if any(s.kind.code < "8800" and not s.kind.code.startswith(_KNOWN_BY_IMAGING) for s in proven):
        return "histology"
    return "imaging" if is_seen else "clinical"


def _site(report: Report, primary: Primary, place: Place, evidence: Sequence[Finding]) -> str | None:
    names = {span: own["name"] for _, span, own in _labelled(evidence, schema.PRIMARY_SITE)}
    wordings = [names[span] for span, own in primary.marked if own.code == place.code and span in names]
    wordings += (
        report.text[slice(*s.site)].upper()
        for s in primary.statements
        if not wordings and s.site and s.place and s.place.code == place.code
    )
    organ = vocabulary("topography")["organs"].get(place.organ, {})
    return max(
        wordings,
        key=len,
        default=None if place == NOWHERE else organ.get("parts", {}).get(place.code, {}).get("name", place.organ),
    )


def card_of(report: Report, primary: Primary, evidence: Sequence[Finding]) -> Record:
    place = primary.place(report)
    kind, leading = primary.kind(place), primary.leading
    grade = None if kind.code == "8077/2" else _best(report, evidence, schema.GRADE, "grade")  # CIN III is its name
    kind = kind_of(kind.by_grade[str(grade)]) if str(grade) in kind.by_grade else kind
    positive, examined = nodes.totals(
        report, [(own.span.start, own.span.end) for own in _labelled(evidence, schema.NODE_COUNT)]
    )
    markers = {own["name"]: own["result"] for _, _, own in _labelled(evidence, schema.BIOMARKER) if own["result"]}
    return Record(
        site=_site(report, primary, place, evidence),
        laterality=place.side if place.organ != NODES else None,
        icd10=icd10(place, kind),
        topography=place.code,
        histology=None
        if not leading or leading.term.is_general
        else kind.name or report.text[leading.term.start : leading.term.end],
        morphology=kind.code,
        grade=grade,
        basis=_basis(report, primary),
        certainty=SUSPECTED if primary.is_suspected else DEFINITE,
        date=min(filter(None, (own["date"] for _, _, own in _labelled(evidence, schema.DIAGNOSIS_DATE))), default=None),
        size_mm=_size(report, evidence),
        tnm=_best(report, evidence, schema.TNM, "tnm"),
        stage=_best(report, evidence, schema.STAGE, "stage"),
        nodes_positive=positive,
        nodes_examined=examined,
        metastases=[] if kind.is_of_the_blood else _metastases(report, evidence, place, positive),
        margin_involved=_verdict(evidence, "margin_involved"),
        vascular_invasion=_verdict(evidence, "vascular_invasion"),
        perineural_invasion=_verdict(evidence, "perineural_invasion"),
        biomarkers=[Record(name=name, result=result) for name, result in markers.items()],
        entities=[own.number for own in evidence],
    )
