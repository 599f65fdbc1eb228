"""The sites to which a report says that a tumour has spread."""

import re
from collections.abc import Iterable, Iterator, Sequence

from hanmed.context.boundaries import Place as Stretch
from hanmed.core.spans import Span
from hanmed.tasks.tumor.reading.report import Report
from hanmed.tasks.tumor.reading.verdicts import verdicts_of
from hanmed.tasks.tumor.schema import METASTATIC_SITE, NODE_COUNT
from hanmed.tasks.tumor.words.places import NODES
from hanmed.tasks.tumor.words.sites import Site, read_site

_JOINT = re.compile(r"(?:[、及和与,]|以及)?(?:多发|广泛)?")
_BEFORE_THE_CUE = re.compile(
    r"(?:[内等部处见有癌性的均]|多发|多处|广泛|弥漫|可见|查见|种植|继发|肿大|考虑为?|[)”\">]){0,4}"
)
_NONE_POSITIVE = re.compile(r"(?:[^。;/]|数/){0,12}?(?<![\d.])0 ?/ ?\d")
_NODES_FOLLOW = re.compile(r"[)”\">]?(?:多发|肿大|区|内|可?见|多个|数个|小)*(?:淋巴结|ln)")
# Places that hold nodes, so that 左肺门 in 左肺门、纵隔淋巴结 means the nodes there.
_STATION = re.compile(
    r".*(?:门|门区|纵[隔膈]内?|腹膜后|[腹盆]腔|颈|颈部|[旁周上下前区窝侧组站]|周[围边]|[后前]方|深面|根部|[动静]脉|间隙|沟|系膜内?|[大小]弯|髂[内外总]|闭孔)"
)
_NODES_LATER = re.compile(r"(?:(?!转移)[^。;]){0,24}淋巴结")
_PART_OF_AN_ORGAN = re.compile("[叶段]$")
_CAVITY = re.compile("[腹盆]{1,2}[腔底]|.*陷[窝凹]")
_SPREADS_THERE = re.compile(r"[^,。;]{0,8}(?:种植|播散|转移)")


def sites_of(spans: Sequence[Span], report: Report) -> dict[Span, Site]:
    """Each metastatic site, with the head noun that the items of a list of nodes share."""
    text, found = report.text, dict[Span, Site]()
    for span, following in reversed(list(zip(spans, [*spans[1:], None], strict=False))):
        if span.label != METASTATIC_SITE:
            continue
        wording = text[span.start : span.end]
        shared = found[following] if following in found and _JOINT.fullmatch(text, span.end, following.start) else None
        is_counted = following and following.label == NODE_COUNT and following.start - span.end < 4
        has_no_organ = read_site(wording).organ is None
        is_a_station = has_no_organ or _STATION.fullmatch(wording)
        names_nodes = (shared and shared.organ == NODES) or _NODES_LATER.match(text, span.end)
        if "淋巴" not in wording and (
            is_counted or _NODES_FOLLOW.match(text, span.end) or (is_a_station and names_nodes)
        ):
            wording += NODES
        site = read_site(wording)
        if shared and not site.organ:  # 颈 in 颈、胸椎
            site = site._replace(organ=shared.organ)
        elif not site.organ and _PART_OF_AN_ORGAN.search(wording):  # 右前叶
            organs = (
                place.organ
                for own in report.sites_within(span.start - 400, span.start)[::-1]
                if (place := report.place_at(own))
            )
            site = site._replace(organ=next((organ for organ in organs if organ in ("肝", "肺", "脑")), None))
        is_seeded = _CAVITY.fullmatch(site.name) and _SPREADS_THERE.match(text, span.end)
        found[span] = site._replace(organ="腹膜") if is_seeded else site
    return found


def has_no_positive_node(span: Span, report: Report) -> bool:
    """As in 小弯侧淋巴结0/4."""
    is_listed = report.text.startswith(("、", "及", "和"), span.end)
    is_zero = _NONE_POSITIVE.match(report.text, span.end) and not is_listed
    return bool(is_zero) and read_site(report.text[span.start : span.end]).organ == NODES


def stated_sites(report: Report) -> Iterator[Stretch]:
    """The items of each list that ends in a word for a metastasis: 肝、肺及骨多发转移."""
    text = report.text
    for start, end in verdicts_of(report).spread_cues:
        origin = report.terms_within(start - 12, start)[-1:]
        names_its_origin = origin and origin[0].end == start and text[origin[0].start - 1] not in "见有结"
        if names_its_origin:  # 淋巴结穿刺见甲状腺癌转移
            first = report.sentences.around(start, end)[0]
            sampled = report.sites_within(first, origin[0].start)[:-1]
            yield from (own for own in sampled if report.says("sampled", own[1], own[1] + 6))
        if names_its_origin or _NONE_POSITIVE.match(text, end) or text.startswith("不详", end):
            continue
        joint, reached = _BEFORE_THE_CUE, start
        for site in reversed(report.sites_within(report.clauses.around(start, end)[0], start)):
            if not joint.fullmatch(text, site[1], reached):
                break
            yield site
            joint, reached = _JOINT, site[0]


def unmarked(report: Report, spans: Sequence[Span], sites: Iterable[Stretch]) -> list[Stretch]:
    """Of some sites, those that are listed with an entity, or are in an organ that no entity has yet."""
    added = sorted(Span(*site, METASTATIC_SITE, 1.0) for site in set(sites))
    if not added:
        return []
    marked = sites_of(spans, report)
    known = {None, *(site.organ for site in marked.values())}
    starts, taken = {span.start for span in marked}, {at for span in marked for at in range(span.start, span.end)}

    def is_missing(span: Span, site: Site) -> bool:
        is_listed = report.text.startswith(("、", "及"), span.end) and span.end + 1 in starts
        is_free = taken.isdisjoint(range(span.start, span.end))
        return is_free and (is_listed or site.organ not in known) and not has_no_positive_node(span, report)

    return [(span.start, span.end) for span, site in sites_of(added, report).items() if is_missing(span, site)]
