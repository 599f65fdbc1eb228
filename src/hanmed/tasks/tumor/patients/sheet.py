"""Registries count tumours, not reports: a report card for each patient and primary."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from itertools import accumulate
from typing import Any

from hanmed.context.fields import DEFINITE, SUSPECTED
from hanmed.core.document import Document
from hanmed.core.reasons import UNREAD
from hanmed.core.schema import NOTHING_FOUND, Name, Record
from hanmed.tasks.tumor.cards.status import status_by_values
from hanmed.tasks.tumor.patients.history import Tumour, Visit, answers_of, tumours_of
from hanmed.tasks.tumor.patients.multiple_primaries import UNPLACED, is_proven
from hanmed.tasks.tumor.schema import CARD, PRIMARY_SIZE, SCHEMA, spelt_size
from hanmed.tasks.tumor.words.places import of_code

_FIELDS = {field.key: field for field in (*CARD, SCHEMA.status)}
_OF_THE_CARD = (
    *("status", "histology", "morphology", "topography", "grade", "basis", "size_mm", "tnm", "stage"),
    *("nodes_positive", "nodes_examined", "margin_involved", "vascular_invasion", "perineural_invasion", "biomarkers"),
)
_HEADINGS = {
    "primary_site": "原发部位",
    "icd10": "建议ICD-10",
    "laterality": "侧别",
    "certainty": "确定性",
    "first_date": "首次日期",
    "latest_size": "最近大小",
    "size_date": "大小日期",
    "metastatic_sites": "转移部位",
    "suspected_metastases": "其中疑似",
    "source_rows": "来源行",
    "conflicts": "冲突",
    **{key: _FIELDS[key].name.zh for key in _OF_THE_CARD},
    "review_reasons": "复核原因",
}
_NO_SITE = Name("no primary site was found", "未找到原发部位")
_BOTH_SIDES = Name("reports give different sides", "各报告的侧别不一致")
_SUBSITES = Name("reports give different parts of the organ", "各报告的具体部位不一致")
_SIZES = Name("different sizes on the latest date", "最近日期有不同的大小")
_SHARED = Name("a size or metastasis may belong to another primary", "大小或转移可能属于另一原发肿瘤")
_EARLIER = Name("it was diagnosed before its first report", "首份报告之前已确诊")
_UNREAD = Name("a report could not be read", "有报告未能读取")
_LONGEST_CELL = 30_000


def _listed(values: Iterable[str]) -> str:
    """The distinct values in one cell. Past what Excel can hold, the rest are counted: each has its own row."""
    distinct = list(dict.fromkeys(values))
    shown = bisect_right(list(accumulate(len(value) + 1 for value in distinct)), _LONGEST_CELL)
    return ",".join(distinct[:shown]) + (f",… (+{len(distinct) - shown})" if shown < len(distinct) else "")


def _first_date(tumour: Tumour) -> date | str | None:
    """The earliest that a report has or states. One that is stated only to the month or year stays text."""
    dates = [str(own.visit.date or "") for own in tumour.mentions] + [own.card["date"] for own in tumour.mentions]
    first = min(filter(None, dates), key=lambda own: own + "~", default=None)
    return date.fromisoformat(first) if first and len(first) == 10 else first


def _size(tumour: Tumour) -> list[float] | None:
    """At diagnosis: the largest that a pathologist measured, or else the first that was seen."""
    measured = [own.card for own in sorted(tumour.mentions, key=lambda own: own.order) if own.card["size_mm"]]
    proven = [card["size_mm"] for card in measured if is_proven(card)]
    return max(proven, key=max) if proven else measured[0]["size_mm"] if measured else None


def _values(tumour: Tumour, answers: Sequence[tuple[int, Record]]) -> dict[str, Any]:
    spread, sides = tumour.metastases(answers), tumour.sides
    is_definite = any(own.card["certainty"] == DEFINITE for own in tumour.in_time)
    certainty = DEFINITE if is_definite else SUSPECTED
    measured = [own for own in tumour.in_time if own.sizes and own.card["icd10"][:3] not in UNPLACED]
    markers = {own["name"]: own for mention in tumour.in_time for own in mention.card["biomarkers"]}
    return {
        **{key: tumour.value(key) for key in _OF_THE_CARD if key != "status"},
        "primary_site": tumour.placing["site"],
        "icd10": tumour.icd10,
        "topography": tumour.placing["topography"],
        "histology": tumour.typing["histology"],
        "morphology": tumour.typing["morphology"],
        "laterality": "bilateral" if len(sides) > 1 else next(iter(sides), None),
        "certainty": certainty,
        "status": status_by_values(
            tumour.typing["morphology"],
            certainty,
            is_treated=tumour.in_time[-1].visit.status == "treated",
            has_spread=DEFINITE in spread.values(),
        ),
        "first_date": _first_date(tumour),
        "size_mm": _size(tumour),
        "latest_size": ",".join(measured[-1].sizes) if measured else None,
        "size_date": measured[-1].visit.date if measured else None,
        "metastatic_sites": _listed(spread),
        "suspected_metastases": _listed(site for site, own in spread.items() if own != DEFINITE),
        "biomarkers": list(markers.values()),
    }


def _conflicts(tumour: Tumour) -> Iterator[Name]:
    best = [own.card for own in tumour.mentions if own.card["basis"] == tumour.mentions[0].card["basis"]]
    measured = [own for own in tumour.in_time if own.sizes and own.visit.date]
    found = {
        _NO_SITE: tumour.placing["topography"].startswith(UNPLACED),
        _BOTH_SIDES: len(tumour.sides) > 1,
        _SHARED: tumour.is_shared,
        _SUBSITES: len({card["topography"] for card in best if of_code(card["topography"]).detail}) > 1,
        _SIZES: len({own.sizes for own in measured if own.visit.date == measured[-1].visit.date}) > 1,
        _EARLIER: tumour.in_time[0].visit.status == "treated" and not tumour.value("date"),
    }
    return (conflict for conflict, holds in found.items() if holds)


def _is_unanswered(visit: Visit, later: Sequence[Visit]) -> bool:
    """A report without a card, which is unread or suspects something that no later one finds benign."""
    is_answered = any(own["how"] == "benign" for other in later for own in other.ruled_out)
    return not visit.tumors and visit.status != NOTHING_FOUND and not (visit.status == "suspected" and is_answered)


def _written_sizes(document: Document, card: Record) -> tuple[str, ...]:
    """As the report has them, unless a person gave the card another size."""
    marked = [e for number in card["entities"] if (e := document.entities[number]).label == PRIMARY_SIZE]
    if not card["size_mm"]:
        return ()
    is_as_written = any(own.value in document.fields.get(PRIMARY_SIZE, ()) for own in marked)
    return tuple(dict.fromkeys(own.value for own in marked)) if is_as_written else (spelt_size(card["size_mm"]),)


class TumorSheet:
    headings = tuple(Name(*heading) for heading in _HEADINGS.items())

    def report(self, document: Document, when: date | None) -> Visit | None:
        tumors, ruled_out = document.values.get("tumors", ()), document.values.get("ruled_out", ())
        if not (tumors or ruled_out) and document.status == NOTHING_FOUND:
            return None
        sizes = [_written_sizes(document, tumor) for tumor in tumors]
        return Visit(document.id or "", when, document.status, tumors, sizes, ruled_out, document.review_reasons)

    def rows(
        self, reports: list[Visit], problems: Callable[[list[Visit]], list[Name]], *, chinese: bool
    ) -> Iterator[list[Any]]:
        visits = sorted(reports, key=lambda visit: visit.date or date.min)
        answers = answers_of(visits)
        last_benign = [visits[order] for order, own in answers if own["how"] == "benign"]
        loose = [
            v
            for v in visits
            if _is_unanswered(v, [b for b in last_benign if (b.date or date.max) >= (v.date or date.min)])
        ]
        tumours = tumours_of(visits)
        cards = [(_values(own, answers), list(_conflicts(own)), [m.visit for m in own.in_time]) for own in tumours]
        if loose and not cards:
            cards = [({"status": loose[-1].status, "first_date": loose[0].date}, [_NO_SITE], [])]
        for values, conflicts, own in cards:
            kept = {id(visit) for visit in (*own, *loose)}
            sources = [report for report in reports if id(report) in kept]
            conflicts = [*problems(sources), *([_UNREAD] if any(v.status == UNREAD for v in loose) else []), *conflicts]
            reasons = (reason.zh if chinese else reason.en for visit in sources for reason in visit.reasons)
            values |= {
                "source_rows": _listed(visit.id for visit in sources),
                "conflicts": "; ".join(conflict.in_language(chinese=chinese) for conflict in conflicts),
                "review_reasons": " ".join(dict.fromkeys(reasons)),
            }
            yield [
                _FIELDS[key].spelt(values.get(key), chinese=chinese) if key in _FIELDS else values.get(key)
                for key in _HEADINGS
            ]
