"""Corrects statements by what the rest of a report says of a deposit's origin."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hanmed.context.boundaries import Place as Stretch
from hanmed.core.spans import Span
from hanmed.tasks.tumor.reading.evidence import Rank
from hanmed.tasks.tumor.reading.report import Report
from hanmed.tasks.tumor.reading.statements import Link, Statement
from hanmed.tasks.tumor.words import cues
from hanmed.tasks.tumor.words.places import Place

_REACH = 120  # from a deposit to the words for its origin
_CONCLUDES = re.compile("(?:符合|考虑|提示|支持|倾向|[为系])$")
_SPEAKS_OF_AN_ORIGIN = re.compile("源|来自|原发")


def _named_origins(report: Report) -> Iterator[tuple[Stretch, Place]]:
    """符合结肠来源, 原发于胃."""
    text = report.text
    for start, end in report.sites if _SPEAKS_OF_AN_ORIGIN.search(text) else ():
        is_named = cues.pattern("origin_after").match(text, end) and not text.startswith("原发性", end)
        if is_named or cues.ending("origin_before").search(text[max(start - 6, 0) : start]):
            place = report.place_at((start, end))
            if place and report.assertion(start, end).holds:
                yield (start, end), place


def _last_cancer_before(at: int, statements: Sequence[Statement]) -> int | None:
    number = bisect_left(statements, at, key=lambda statement: statement.term.start) - 1
    is_near = number >= 0 and at - statements[number].term.end < _REACH
    return number if is_near and statements[number].kind.behaviour == 3 else None


def _is_given_as_an_origin(site: Stretch, end: int, report: Report) -> bool:
    """As in (肝)腺癌,符合直肠癌转移."""
    return report.text.startswith("转移", end) and bool(_CONCLUDES.search(report.text, max(site[0] - 6, 0), site[0]))


def with_origins(report: Report, stated: Sequence[Statement], spread: Sequence[Span]) -> list[Statement]:
    """A tumour whose origin is named elsewhere becomes a deposit, and that origin a statement of its own."""
    statements, added = list(stated), []
    for site, place in _named_origins(report):
        if (number := _last_cancer_before(site[0], statements)) is not None:
            found = statements[number]
            if found.link == Link.NAMED and found.rank <= Rank.CLINICAL and not found.is_deposit:
                continue  # a diagnosis of its own, and the origin is another lesion's
            added.append(replace(found, place=place, site=site, link=Link.NAMED, is_deposit=False))
            if found.place and found.organ != place.organ and not found.treated:
                statements[number] = replace(found, is_deposit=True)
    for origin in stated:
        if origin.site and _is_given_as_an_origin(origin.site, origin.term.end, report) and not origin.is_deposit:
            number = _last_cancer_before(origin.site[0], statements)
            if number is not None and (found := statements[number]).organ not in (None, origin.organ):
                statements[number] = replace(found, is_deposit=found.rank > Rank.CLINICAL and not found.treated)
    marked = {at for span in spread for at in range(span.start, span.end)}
    for number, found in enumerate(statements):
        is_marked = found.site and not marked.isdisjoint(range(*found.site))
        if is_marked and not found.kind.is_of_the_blood and found.site and found.site[1] != found.term.start:
            statements[number] = replace(found, is_deposit=True)
    return sorted([*statements, *added], key=lambda statement: statement.term.start)
