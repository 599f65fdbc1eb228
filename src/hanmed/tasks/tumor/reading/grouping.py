"""Gathers a report's statements and site entities into its primary tumours."""

from collections.abc import Sequence
from dataclasses import replace

from hanmed.core.spans import Span
from hanmed.tasks.tumor.reading.evidence import Rank
from hanmed.tasks.tumor.reading.origins import with_origins
from hanmed.tasks.tumor.reading.primaries import NOWHERE, Primary
from hanmed.tasks.tumor.reading.report import Report
from hanmed.tasks.tumor.reading.statements import Link, Statement, statements_of
from hanmed.tasks.tumor.reading.verdicts import verdicts_of
from hanmed.tasks.tumor.schema import METASTATIC_SITE, PRIMARY_SITE
from hanmed.tasks.tumor.words.codes import is_registered
from hanmed.tasks.tumor.words.places import (
    ILL_DEFINED,
    NODES,
    SOFT_TISSUE,
    UNKNOWN,
    Place,
    are_neighbours,
    part_of,
    place_of,
)
from hanmed.tasks.tumor.words.vocabulary import vocabulary

_ONLY_BY_SPREAD = ("腹膜", "脑")  # where a carcinoma from elsewhere is a metastasis, and no direct invasion
_UNPLACED = {UNKNOWN, ILL_DEFINED}
_NO_CARCINOMA_ARISES = {SOFT_TISSUE, "骨", "脑", "胸膜", "腹膜后", *_UNPLACED}


def _home_of(statement: Statement, primaries: Sequence[Primary]) -> Primary | None:
    """Blood cancers of one lineage are one tumour wherever they are, and other tumours are one in each organ."""
    for primary in primaries:
        lineages = primary.lineages
        if lineage := statement.kind.lineage:
            was_suspected_there = statement.organ in primary.organs and all(
                own.term.is_general and not own.treated for own in primary.statements
            )
            if lineage in lineages or (lineages and "any" in {*lineages, lineage}) or was_suspected_there:
                return primary
        elif statement.organ in primary.organs and (not lineages or statement.term.is_general):
            return primary
    return None


def _nearest(statement: Statement, primaries: Sequence[Primary]) -> Primary | None:
    """The solid tumour that was last named before it."""
    candidates = [primary for primary in primaries if not primary.is_of_the_blood]
    at = statement.term.start
    return min(
        candidates or (primaries if statement.term.is_general else ()),
        key=lambda p: min((abs(at - s.term.start) + 200 * (s.term.start > at) for s in p.statements[-20:]), default=0),
        default=None,
    )


def _unplaced(statement: Statement) -> Statement:
    """As evidence of another tumour's kind, but not of its place."""
    return replace(
        statement, place=None, site=None, link=Link.NONE, is_minor=statement.is_minor or statement.is_deposit
    )


def _gathered(statements: Sequence[Statement], marked_organs: set[str]) -> list[Primary]:
    def is_founding(statement: Statement) -> bool:
        is_placed = statement.link not in (Link.NEARBY, Link.NONE)
        return statement.kind.is_of_the_blood or (is_placed and not statement.is_deposit)

    primaries: list[Primary] = []
    for statement in sorted(statements, key=lambda own: (not is_founding(own), own.is_deposit)):
        home = None if statement.is_deposit else _home_of(statement, primaries)
        # A site that only stands nearby makes a tumour of its own if the tagger agrees, or nothing else is named.
        is_credible = statement.organ in marked_organs or not (primaries or marked_organs)
        if not home and not is_founding(statement) and (statement.is_deposit or not is_credible):
            home, statement = _nearest(statement, primaries), _unplaced(statement)
        if not home:
            primaries.append(home := Primary())
        home.add(statement)
    for primary in primaries:
        primary.statements.sort(key=lambda statement: statement.term.start)
    return primaries


def _mark(primaries: list[Primary], span: Span, report: Report, stated: dict[int, tuple[Primary, Place]]) -> None:
    """Gives a PRIMARY_SITE entity to its tumour. `stated` has the place of each character of a statement's site."""
    phrase = report.text[span.start : span.end]
    place = place_of(phrase)
    if found := next((stated[at] for at in range(span.start, span.end) if at in stated), None):
        primary, own = found  # its statement knows in which tissue it arose
        primary.mark(span, place if place and place.organ == own.organ and place.detail > own.detail else own)
        return
    if not place or place.organ in (ILL_DEFINED, NODES):  # 左外叶 leaves its organ unsaid
        organs = vocabulary("topography")["organs"]
        parts = [(p, part_of(organ, phrase)) for p in primaries for organ in sorted(p.organs) if organ in organs]
        if parts:
            primary, part = max(parts, key=lambda own: own[1].detail)
            primary.mark(span, part)
            return
    own_organs = {place.organ} if place else set()
    homes = [
        *(primary for primary in primaries if own_organs & primary.organs),
        *(primary for primary in primaries if are_neighbours(own_organs, primary.organs)),
        *(primary for primary in primaries if primary.organs <= _UNPLACED),
    ]
    if not homes and not any(primary.statements for primary in primaries):
        primaries.append(Primary())
        homes = primaries[-1:]
    if homes:
        homes[0].mark(span, place or NOWHERE)


def _are_listed(first: Primary, second: Primary) -> bool:
    """As in 食管癌、胃癌: each certain, and one straight after the other."""
    ends, starts = (
        {own.term.end for own in first.statements if own.link == Link.NAMED and not own.suspected},
        {own.site[0] for own in second.statements if own.site and own.link == Link.NAMED and not own.suspected},
    )
    return any(end + gap in starts for end in ends for gap in range(5))


def _are_one(first: Primary, second: Primary) -> bool:
    if first.is_of_the_blood or second.is_of_the_blood:
        return False
    if first.organs <= _UNPLACED or second.organs <= _UNPLACED:
        return True
    is_vague = not (first.organs | second.organs).isdisjoint(vocabulary("topography")["vague"])
    kinds = [
        {s.kind.code[:3] for s in own.statements if s.link == Link.SPECIMEN and s.kind.exactness > 2}
        for own in (first, second)
    ]
    if all(kinds) and kinds[0].isdisjoint(kinds[1]):  # two specimens, of different kinds
        return False
    is_a_list = _are_listed(first, second) or _are_listed(second, first)
    return are_neighbours(first.organs, second.organs) and (is_vague or not is_a_list)


def _stands_alone(primary: Primary, others: Sequence[Primary], spread_organs: set[str]) -> bool:
    """Whether it is a primary beside the others, or only a place that one of them has reached."""
    if primary.is_of_the_blood or not primary.statements:
        return True
    is_carcinoma = all(own.kind.is_a_carcinoma for own in primary.statements)
    named = [own for own in primary.statements if own.link == Link.NAMED and not own.suspected]
    if is_carcinoma and primary.organs <= _NO_CARCINOMA_ARISES:
        return False
    if primary.organs & spread_organs:
        return bool(primary.marked and named) or any(own.kind.topography for own in named)
    kinds = {own.kind for other in others for own in other.statements}
    of_its_own_kind = [own for own in primary.statements if not own.term.is_general and own.kind not in kinds]
    is_named = any(own.link == Link.NAMED and own.term.is_general for own in primary.statements)
    return bool(primary.marked) or is_named or any(own.link in (Link.NAMED, Link.SPECIMEN) for own in of_its_own_kind)


def _without_extensions(primaries: list[Primary], spread_organs: set[str]) -> list[Primary]:
    solid = [primary for primary in primaries if not primary.is_of_the_blood]
    if len(solid) < 2:
        return primaries
    weak = [own for own in solid if not _stands_alone(own, [p for p in solid if p is not own], spread_organs)]
    if len(weak) == len(solid):
        weak.remove(max(weak, key=lambda own: (not own.organs & spread_organs, len(own.marked), len(own.statements))))
    kept = [primary for primary in primaries if primary not in weak]
    for statement in (statement for primary in weak for statement in primary.statements):
        if home := _nearest(statement, kept):
            home.add(_unplaced(replace(statement, is_minor=True)))
    return kept


def find_primaries(report: Report, spans: Sequence[Span]) -> tuple[list[Primary], list[Statement]]:
    """The tumours, and the statements about their deposits. Several steps ask, mostly with the same sites."""
    sites = tuple(span for span in spans if span.label in (PRIMARY_SITE, METASTATIC_SITE))
    if sites not in report.kept:
        report.kept[sites] = _primaries(report, sites)
    found: tuple[list[Primary], list[Statement]] = report.kept[sites]
    return found


def _primaries(report: Report, spans: Sequence[Span]) -> tuple[list[Primary], list[Statement]]:
    def organs_of(label: str) -> set[str]:
        places = (report.place_at((span.start, span.end)) for span in spans if span.label == label)
        return {place.organ for place in places if place}

    statements = with_origins(report, statements_of(report), [s for s in spans if s.label == METASTATIC_SITE])
    statements = [s for s in statements if is_registered(s.place, s.kind) and not verdicts_of(report).overturns(s)]
    deposits = [statement for statement in statements if statement.is_deposit]
    sure = [own for own in statements if own.link != Link.NEARBY]
    only_deposits = {own.organ for own in sure if own.is_deposit} - {own.organ for own in sure if not own.is_deposit}
    primaries = _gathered(statements, organs_of(PRIMARY_SITE))
    stated = {
        at: (primary, own.place)
        for primary in reversed(primaries)
        for own in reversed(primary.statements)
        if own.site and own.place
        for at in range(*own.site)
    }
    for span in spans:
        place = report.place_at((span.start, span.end)) if span.label == PRIMARY_SITE else None
        if span.label == PRIMARY_SITE and not (place and place.organ in only_deposits):
            _mark(primaries, span, report, stated)
    merged: list[Primary] = []
    for primary in primaries:
        if same := next((other for other in merged if _are_one(other, primary)), None):
            same.absorb(primary)
        else:
            merged.append(primary)
    kept = _without_extensions(merged, organs_of(METASTATIC_SITE))
    reached = (own for primary in merged if primary not in kept for own in primary.statements)
    return kept, deposits + [own for own in reached if own.organ in _ONLY_BY_SPREAD and own.rank > Rank.CLINICAL]
