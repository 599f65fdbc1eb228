"""Registries count patients, not reports: one row for each patient and primary tumour."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from itertools import accumulate
from typing import Any, NamedTuple

from hanmed.core.document import Document
from hanmed.core.reasons import UNREAD
from hanmed.core.schema import Name
from hanmed.tasks.tumor.schema import CERTAINTY, LATERALITY, METASTATIC_SITE, PRIMARY_SITE, PRIMARY_SIZE

_HEADINGS = [
    ("primary_site", "原发部位"),
    ("icd10", "建议ICD-10"),
    ("laterality", "侧别"),
    ("certainty", "确定性"),
    ("first_date", "首次日期"),
    ("latest_size", "最近大小"),
    ("size_date", "大小日期"),
    ("metastatic_sites", "转移部位"),
    ("suspected_metastases", "其中疑似"),
    ("source_rows", "来源行"),
    ("conflicts", "冲突"),
]
_NO_SITE = "no primary site was found", "未找到原发部位"
_BOTH_SIDES = "reports give different sides", "各报告的侧别不一致"
_SUBSITES = "reports give different parts of the organ", "各报告的具体部位不一致"
_SIZES = "different sizes on the latest date", "最近日期有不同的大小"
_SHARED = "a size or metastasis may belong to another primary", "大小或转移可能属于另一原发肿瘤"
_LONGEST_CELL = 30_000
_UNREAD = "a report could not be read", "有报告未能读取"


def _listed(values: Iterable[str]) -> str:
    """The distinct values in one cell. Past what Excel can hold, the rest are counted: each has its own row."""
    distinct = list(dict.fromkeys(values))
    shown = bisect_right(list(accumulate(len(value) + 1 for value in distinct)), _LONGEST_CELL)
    return ",".join(distinct[:shown]) + (f",… (+{len(distinct) - shown})" if shown < len(distinct) else "")


class _Primary(NamedTuple):
    name: str
    organ: str | None
    laterality: str | None
    icd10: str | None
    certainty: str


class _Report(NamedTuple):
    id: str
    date: date | None
    primaries: tuple[_Primary, ...]
    sizes: tuple[str, ...]
    metastases: tuple[tuple[str, str], ...]  # the name and certainty of each
    is_unread: bool


def _report_of(document: Document, when: date | None) -> _Report:
    def attributes(label: str) -> list[dict[str, Any]]:
        return [entity.attributes for entity in document.entities if entity.label == label]

    primaries = dict.fromkeys(_Primary(*(own[key] for key in _Primary._fields)) for own in attributes(PRIMARY_SITE))
    metastases = dict.fromkeys((own["name"], own["certainty"]) for own in attributes(METASTATIC_SITE))
    sizes = document.fields.get(PRIMARY_SIZE, ())
    return _Report(
        document.id or "", when, tuple(primaries), tuple(sizes), tuple(metastases), document.status == UNREAD
    )


def _tumours(reports: list[_Report]) -> dict[tuple[str, str | None], list[_Report]]:
    """The reports of each primary. A report that names no side, or no site, goes with all that it could be."""
    keys = dict.fromkeys((p.organ or p.name, p.laterality) for report in reports for p in report.primaries)
    sided = {organ for organ, side in keys if side}
    tumours = [(organ, side) for organ, side in keys if side or organ not in sided] or [("", None)]
    return {
        tumour: [report for report in reports if not report.primaries or _about(report, tumour)] for tumour in tumours
    }


def _about(report: _Report, tumour: tuple[str, str | None]) -> list[_Primary]:
    return [p for p in report.primaries if (p.organ or p.name) == tumour[0] and p.laterality in (None, tumour[1])]


class TumorSheet:
    headings = tuple(Name(*heading) for heading in _HEADINGS)

    def report(self, document: Document, when: date | None) -> _Report | None:
        return _report_of(document, when) if document.entities or document.status != "none" else None

    def rows(
        self, reports: list[_Report], problems: Callable[[list[_Report]], list[Name]], *, chinese: bool
    ) -> Iterator[list[Any]]:
        tumours = _tumours(reports)
        owners = Counter(id(report) for own in tumours.values() for report in own)
        for tumour, own in tumours.items():
            shared = [report for report in own if owners[id(report)] > 1]
            conflicts = dict.fromkeys(problems(own), True) | {
                _UNREAD: any(report.is_unread for report in own),
                _NO_SITE: not tumour[0],
                _BOTH_SIDES: sum(organ == tumour[0] for organ, _ in tumours) > 1,
                _SHARED: any(report.sizes or report.metastases for report in shared),
            }
            yield self._cells(tumour, own, conflicts, chinese=chinese)

    def _cells(
        self, tumour: tuple[str, str | None], reports: list[_Report], conflicts: dict[Any, Any], *, chinese: bool
    ) -> list[Any]:
        sites = [primary for report in reports for primary in _about(report, tumour)]
        names = sorted(dict.fromkeys(site.name for site in sites), key=len, reverse=True)
        exact = [name for name in names if not any(set(name) < set(other) for other in names)]
        conflicts[_SUBSITES] = len(exact) > 1
        # A report that names no site does not date this tumour, unless none does.
        dates = [r.date for r in reports if r.date and (r.primaries or not sites)]
        measured = sorted((report for report in reports if report.sizes), key=lambda report: report.date or date.min)
        latest = measured[-1] if measured else None
        conflicts[_SIZES] = (
            latest and latest.date and any(r.date == latest.date and r.sizes != latest.sizes for r in measured)
        )
        spread = dict.fromkeys(metastasis for report in reports for metastasis in report.metastases)
        certainty = (
            ("definite" if any(site.certainty == "definite" for site in sites) else "suspected") if sites else None
        )
        return [
            ",".join(exact),
            ",".join(dict.fromkeys(site.icd10 for site in sites if site.icd10 and site.name in exact)),
            LATERALITY.spelt(tumour[1], chinese=chinese),
            CERTAINTY.spelt(certainty, chinese=chinese),
            min(dates, default=None),
            ",".join(latest.sizes) if latest else None,
            latest.date if latest else None,
            _listed(name for name, _ in spread),
            _listed(name for name, _ in spread if (name, "definite") not in spread),
            _listed(report.id for report in reports),
            "; ".join(conflict[chinese] for conflict, found in conflicts.items() if found),
        ]
