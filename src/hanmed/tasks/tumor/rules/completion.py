"""The rule `vocabulary`: adds the entities that the vocabulary knows, and drops those of a benign tumour."""

import re
from collections.abc import Iterable, Iterator, Sequence

from hanmed.core.row import KNOWN, Row
from hanmed.core.spans import Span
from hanmed.tasks.tumor import schema
from hanmed.tasks.tumor.reading import nodes, spread
from hanmed.tasks.tumor.reading.grouping import find_primaries
from hanmed.tasks.tumor.reading.primaries import Primary
from hanmed.tasks.tumor.reading.report import Report
from hanmed.tasks.tumor.reading.statements import Link, Statement
from hanmed.tasks.tumor.reading.verdicts import verdicts_of
from hanmed.tasks.tumor.words import values

_DATED = re.compile(
    r"((?:19|20)\d\d(?:[-./年]\d\d?){0,2}(?:月\d\d?日|[年月])?)[^,。;\d]{0,6}(?:行|因|患|确诊|诊断)为?[“\"]?$"
)
_MARGIN = re.compile(
    r"(?:切[缘端线]|断端)[^,。;]{0,30}?(?:(?:未查?见|无)(?:癌|肿瘤)|(?<![未无查])查?见癌|净|阴性|\(-\))"
)
_INVASION = re.compile(r"(?:未查?见|无)?(?:明[确显])?(?:脉管内?(?:可?见|查见)?[癌瘤]栓|神经束?侵犯)")
_SAYS_OF_INVASION = re.compile(r"[侵栓浸累癌瘤+\-]|mvi|m[012]|lvsi|[阴阳]性")
_BEFORE_A_SHARE = re.compile(
    r"(?:肌层|全层|[肌管宫颈]壁|间质|深度|厚度|[环管肠]周)[的约达为近深浅内外大小于超过<>≥≤( ]{0,4}$"
)
_AFTER_A_SHARE = re.compile(r"\)?(?:肌层|[肌管肠]壁|[层圈]|周(?!围)|厚度)")
_GRADE = re.compile(r"[高中低](?:[-~至、到/]?[高中低])?[度等]?分化")
_STAGE = re.compile(r"[ ,(]{0,2}(?:术后)?[ ,(]{0,2}((?:iv|i{1,3}|[ⅡⅢⅣ])[a-c]?[12]? ?期)")


def _exact(report: Report, statements: Sequence[Statement]) -> Iterator[Span]:
    """Entities whose ends the vocabulary knows better than the tagger."""
    yield from (Span(s.term.start, s.term.end, schema.HISTOLOGY, KNOWN) for s in statements if not s.term.is_general)
    yield from (Span(*match.span(), schema.TNM, KNOWN) for match in values.TNM.finditer(report.text))


def _formal(report: Report, ends: Iterable[int]) -> Iterator[Span]:
    """Entities that have only one way of being written. A stage follows one of the `ends`."""
    stages = filter(None, (_STAGE.match(report.text, end) for end in ends))
    yield from (Span(*stage.span(1), schema.STAGE, KNOWN) for stage in stages)
    grades = (match.span() for match in _GRADE.finditer(report.text)) if "分化" in report.text else ()
    yield from (Span(*place, schema.GRADE, KNOWN) for place in grades if report.assertion(*place).holds)
    yield from (Span(*match.span(), schema.MARGIN, KNOWN) for match in _MARGIN.finditer(report.text))
    invasions = _INVASION.finditer(report.text) if "栓" in report.text or "神经" in report.text else ()
    yield from (Span(*match.span(), schema.INVASION, KNOWN) for match in invasions)
    yield from (Span(*place, schema.NODE_COUNT, KNOWN) for place in nodes.stated_counts(report))


def _dates(report: Report, statements: Sequence[Statement]) -> Iterator[Span]:
    """As in 2015年行左乳癌根治术."""
    first = min((own for own in statements if not own.suspected), key=lambda own: own.term.start, default=None)
    at = first.site[0] if first and first.site else 0
    if date := _DATED.search(report.text, max(at - 24, 0), at):
        yield Span(*date.span(1), schema.DIAGNOSIS_DATE, KNOWN)


def _has_no_tumour(report: Report, primaries: Sequence[Primary], spans: Sequence[Span]) -> bool:
    if verdicts_of(report).spread_cues or any(primary.statements for primary in primaries):
        return False
    if report.terms:  # each is benign, denied or overturned
        return not verdicts_of(report).suspects("suspicion", "suspicious_grade")
    return not primaries and not any(span.label == schema.METASTATIC_SITE for span in spans)


def _says_nothing(span: Span, report: Report) -> bool:
    """Nodes none of which is positive, a share of a wall, or vessels and nerves that a specimen only consists of."""
    if span.label == schema.NODE_COUNT:
        is_a_depth = _BEFORE_A_SHARE.search(report.text, max(span.start - 10, 0), span.start)
        return bool(is_a_depth or _AFTER_A_SHARE.match(report.text, span.end))
    if span.label == schema.INVASION:
        return not _SAYS_OF_INVASION.search(report.text, max(span.start - 4, 0), span.end + 2)
    return span.label == schema.METASTATIC_SITE and spread.has_no_positive_node(span, report)


def completed(spans: list[Span], report: Report) -> list[Span]:
    if not spans and not report.terms and not verdicts_of(report).spread_cues:
        return []
    spans = [span for span in spans if not _says_nothing(span, report)]
    primaries, deposits = find_primaries(report, spans)
    if _has_no_tumour(report, primaries, spans):
        return []
    owned = {span for primary in primaries for span, _ in primary.marked}
    spans = [span for span in spans if span.label != schema.PRIMARY_SITE or span in owned or not deposits]
    statements = [statement for primary in primaries for statement in primary.statements]
    row, exact = Row(spans), list(_exact(report, statements))
    for span in exact:
        row.add(span, replacing=[span.label])
    for span in _formal(report, [*(span.end for span in exact), *(own.term.end for own in statements)]):
        row.add(span)
    if not any(span.label == schema.DIAGNOSIS_DATE for span in spans):
        for span in _dates(report, statements):
            row.add(span)
    for site in spread.unmarked(report, spans, [own.site for own in deposits if own.site and own.link != Link.NEARBY]):
        row.add(Span(*site, schema.METASTATIC_SITE, KNOWN), replacing=[schema.PRIMARY_SITE])
    for site in spread.unmarked(report, row.spans(), spread.stated_sites(report)):
        row.add(Span(*site, schema.METASTATIC_SITE, KNOWN))
    for statement in (own for primary in primaries if not primary.marked for own in primary.statements):
        if statement.site and not statement.is_deposit:
            row.add(Span(*statement.site, schema.PRIMARY_SITE, KNOWN))
    return row.spans()
