"""Reasons for a person to check a report: is a tumour's code, size or spread likely to be wrong?"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hanmed.core.reasons import Reason
from hanmed.core.schema import NOTHING_FOUND, Record
from hanmed.core.spans import Span
from hanmed.tasks.tumor.patients.multiple_primaries import UNPLACED
from hanmed.tasks.tumor.reading import spread
from hanmed.tasks.tumor.reading.evidence import Rank
from hanmed.tasks.tumor.reading.lesions import lesions
from hanmed.tasks.tumor.reading.primaries import Primary
from hanmed.tasks.tumor.reading.report import Report
from hanmed.tasks.tumor.reading.verdicts import verdicts_of
from hanmed.tasks.tumor.schema import METASTATIC_SITE, NODE_COUNT, PRIMARY_SITE, PRIMARY_SIZE
from hanmed.tasks.tumor.words import sizes
from hanmed.tasks.tumor.words.places import site_words
from hanmed.tasks.tumor.words.sites import read_site

NO_SITE = Reason("no_site", "A cancer is stated, but its site was not found.", "提到了肿瘤，但未找到原发部位。")
SEVERAL = Reason("several_primaries", "It may have several primaries, or only one.", "可能是多原发，也可能是同一肿瘤。")
SITES_DIFFER = Reason("sites_differ", "It places the tumour in different sites.", "对原发部位的说法不一致。")
KINDS_DIFFER = Reason("kinds_differ", "It gives the tumour different histologies.", "对病理类型的说法不一致。")
UNKNOWN_KIND = Reason("unknown_kind", "A tumour's name is not in the vocabulary.", "有肿瘤名称不在词表中。")
SEVERAL_SIZES = Reason("several_sizes", "It gives the tumour several sizes.", "原发灶有多个大小。")
NO_SIZE = Reason(
    "no_size", "A lesion in the tumour's organ has a size that was not taken.", "原发器官的病灶有大小，但未采用。"
)
NO_METASTATIC_SITE = Reason(
    "no_metastatic_site", "A metastasis is stated, but its site was not found.", "提到了转移，但未找到转移部位。"
)
PART_OF_A_LIST = Reason("part_of_a_list", "Only part of a list of sites was found.", "并列的部位只找到了一部分。")
VAGUE_SPREAD = Reason("vague_metastasis", "A metastasis is in no clear organ.", "转移部位的器官不明确。")
NODES_UNCLEAR = Reason("nodes_unclear", "The node counts could not be added up.", "淋巴结计数无法合计。")
BRAIN = Reason("brain_tumour", "A brain tumour is registered even when benign.", "颅内肿瘤即使良性也须登记。")
UNSURE_OF = {
    PRIMARY_SITE: Reason("close_call", "The model is unsure of the primary site.", "模型对原发部位没有把握。"),
    PRIMARY_SIZE: Reason("close_call", "The model is unsure of the tumour's size.", "模型对原发灶大小没有把握。"),
    METASTATIC_SITE: Reason("close_call", "The model is unsure of a metastasis.", "模型对转移部位没有把握。"),
    NODE_COUNT: Reason("close_call", "The model is unsure of a node count.", "模型对淋巴结计数没有把握。"),
}
_A_KINDS_ENDING = re.compile("(?:细胞|上皮|间叶|纤维|胚胎性?|母|样)(?:瘤|肿瘤)(?![细体组标样])")
_SIZE = re.compile(r"\d[\d.]*(?: ?[cm]m)? ?[×x*] ?\d[\d.×x* cm]*[cm]m")


class Result(NamedTuple):
    report: Report
    spans: Sequence[Span]
    primaries: Sequence[Primary]
    tumors: Sequence[Record]
    status: str


def _of_sites(result: Result) -> Iterator[Reason]:
    is_unplaced = any(tumor["topography"].startswith(UNPLACED) for tumor in result.tumors)
    if is_unplaced or (result.status != NOTHING_FOUND and not result.tumors):
        yield NO_SITE
    solid = [primary for primary in result.primaries if not primary.is_of_the_blood]
    if len(solid) > 1 and len(result.report.text) > 60:  # a line of diagnoses lists each on purpose
        yield SEVERAL
    for primary in solid:
        named = [place for _, place in primary.named_places(result.report) if not place.is_vague]
        if len({place.organ for place in named}) > 1 or len({place.code for place in named if place.detail == 2}) > 1:
            yield SITES_DIFFER
    if not result.tumors and result.report.affirmed("brain_tumour"):
        yield BRAIN


def _of_kinds(result: Result) -> Iterator[Reason]:
    report = result.report
    for primary in result.primaries:
        stated = (own for own in primary.statements if not (own.is_minor or own.suspected) and own.kind.exactness > 3)
        if len({own.kind.code for own in stated if own.kind.behaviour == 3}) > 1:
            yield KINDS_DIFFER
    for word in _A_KINDS_ENDING.finditer(report.text) if "瘤" in report.text else ():
        is_known = any(word.start() < term.end for term in report.terms_within(word.start() - 20, word.end()))
        is_named = any(tumor["histology"] for tumor in result.tumors)
        if not (is_known or is_named) and report.assertion(*word.span()).holds:
            yield UNKNOWN_KIND.at(*word.span())


def _of_sizes(result: Result) -> Iterator[Reason]:
    report = result.report
    found = [span for span in result.spans if span.label == PRIMARY_SIZE]
    best = max((min(report.rank_at(span.start), Rank.BIOPSY) for span in found), default=0)
    equal = {
        tuple(sizes.millimetres(report.text[s.start : s.end]))
        for s in found
        if min(report.rank_at(s.start), Rank.BIOPSY) == best
    }
    if len(equal) > len(result.tumors):
        yield SEVERAL_SIZES
    organs = {organ for primary in result.primaries for organ in primary.organs}
    for size in _SIZE.finditer(report.text) if organs and not found else ():
        first = max(report.sentences.around(*size.span())[0], size.start() - 50)
        words = site_words(report.text[first : size.start()])
        if words and words[0].name in organs and report.says("mass", first, size.end() + 8):
            yield NO_SIZE.at(*size.span())


def _of_spread(result: Result) -> Iterator[Reason]:
    report = result.report
    found = [span for span in result.spans if span.label in (METASTATIC_SITE, NODE_COUNT)]
    starts = [span.start for span in found]
    organs = {own["organ"] for tumor in result.tumors for own in tumor["metastases"]}
    for start, end in verdicts_of(report).spread_cues:
        first, last = report.sentences.around(start, end)
        named = {read_site(report.text[slice(*site)]).organ for site in report.sites_within(first, last)}
        if bisect_left(starts, first) == bisect_left(starts, last) and (not organs or (named and not named & organs)):
            yield NO_METASTATIC_SITE.at(start, end)
    for start, end in spread.unmarked(report, result.spans, spread.stated_sites(report)):
        yield PART_OF_A_LIST.at(start, end)
    if None in organs or organs & {"纵隔", "腹膜后"}:
        yield VAGUE_SPREAD
    if any(span.label == NODE_COUNT for span in found) and not any(own["nodes_examined"] for own in result.tumors):
        yield NODES_UNCLEAR


def doubts(result: Result) -> list[Reason]:
    """The first of each kind."""
    found = (*_of_sites(result), *_of_kinds(result), *_of_sizes(result), *_of_spread(result))
    return list({reason.code: reason for reason in reversed(found)}.values())[::-1]


def _is_settled(
    span: Span, sure: Sequence[Span], reached: set[str | None], tumors: Sequence[Record], report: Report
) -> bool:
    """Whether the cards would be the same with or without a span. Another wording of the right site changes nothing."""
    wording = report.text[span.start : span.end]
    if span.label == METASTATIC_SITE:
        return spread.sites_of([span], report)[span].organ in reached
    if span.label == PRIMARY_SITE:
        place = report.place_at((span.start, span.end))
        codes = {tumor["topography"] for tumor in tumors}
        return not place or place.code in codes or (not place.detail and place.code[:3] in {code[:3] for code in codes})
    if span.label == PRIMARY_SIZE:
        masses = (own.sites[0] for own in lesions(report, "mass") if own.sites and own.size == (span.start, span.end))
        categories = {place.code[:3] for site in masses if (place := report.place_at(site))}
        if any(own["topography"][:3] in categories and own["size_mm"] == sizes.millimetres(wording) for own in tumors):
            return True  # the rules agree with the tagger
        taken = [sizes.millimetres(report.text[s.start : s.end]) for s in sure if s.label == PRIMARY_SIZE]
        return max(sizes.millimetres(wording) or [0]) <= max((max(own) for own in taken if own), default=0)
    return "/" in wording


def close_calls(
    unsure: Sequence[Span], spans: Sequence[Span], tumors: Sequence[Record], report: Report
) -> list[Reason]:
    """Of the spans that scored near their threshold, those on which a code, a size or a metastasis depends."""
    doubted = set(unsure)
    sure = [span for span in spans if span not in doubted]
    reached: set[str | None] = set()  # the organs that have a metastasis without the doubted spans
    if tumors and any(span.label == METASTATIC_SITE for span in unsure):
        reached.update(site.organ for site in spread.sites_of(sure, report).values())
        reached.update(read_site(report.text[slice(*site)]).organ for site in spread.stated_sites(report))
    return [
        UNSURE_OF[span.label].at(span.start, span.end)
        for span in (unsure[:50] if tumors else ())
        if span.label in UNSURE_OF and not _is_settled(span, sure, reached, tumors, report)
    ]
