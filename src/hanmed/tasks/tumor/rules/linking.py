"""The rule `linked_lesions`: ties the lesions of the findings to the diagnoses that they belong to."""

import re
from collections.abc import Iterator

from hanmed.core.row import KNOWN, Row
from hanmed.core.spans import Span
from hanmed.tasks.tumor.reading import spread
from hanmed.tasks.tumor.reading.evidence import Rank
from hanmed.tasks.tumor.reading.grouping import find_primaries
from hanmed.tasks.tumor.reading.lesions import Lesion, lesions, size_after
from hanmed.tasks.tumor.reading.primaries import Primary
from hanmed.tasks.tumor.reading.report import Report
from hanmed.tasks.tumor.schema import METASTATIC_SITE, PRIMARY_SIZE
from hanmed.tasks.tumor.words import sizes
from hanmed.tasks.tumor.words.places import Place, are_neighbours
from hanmed.tasks.tumor.words.sites import read_site

_OF_A_SPECIMEN = re.compile(
    r"(?:标本|组织|区段|腺叶|切除物)(?:[一二两三\d]{1,2}[块堆条粒段个])?[,:]?(?:大小|体积|共计?|约|合计|直径|为){0,3}$"
)
_LEFT_BEHIND = re.compile("残[存留余][^,。;]{0,6}(?:小于|<)$")
_ANY_BONE = ("骨", "骨质", "骨骼", "附件")


def _is_of_something_else(span: Span, report: Report) -> bool:
    lead = _OF_A_SPECIMEN.search(report.text, max(span.start - 16, 0), span.start)
    if _LEFT_BEHIND.search(report.text, max(span.start - 12, 0), span.start):
        return True
    return bool(lead and not report.text.endswith(("软", "肿瘤", "癌"), 0, lead.start()))


def _is_the_primary(lesion: Lesion, own: Place, report: Report) -> bool:
    """A mass in the tumour's organ and on its side, or one that a pathologist found in a specimen."""
    first = report.sentences.around(*lesion.word)[0]
    if report.says("metastasis", first, report.sentences.around(*lesion.word)[1]):
        return False
    places = [place for site in lesion.sites if (place := report.place_at(site))]
    is_in_a_specimen = report.says("cut", first, lesion.word[0])
    if not places:
        return is_in_a_specimen
    is_there = (
        places[0].organ == own.organ or (places[0].is_vague and are_neighbours({places[0].organ}, {own.organ}))
    ) and (places[0].side == own.side or not (own.side and places[0].side))
    return is_there and (lesion.look == "mass" or is_in_a_specimen)


def _size_of(primary: Primary, report: Report) -> Iterator[Span]:
    if primary.is_of_the_blood or not primary.statements:
        return
    place = primary.place(report)
    found = (own for own in lesions(report, "mass", "nodule") if own.size and _is_the_primary(own, place, report))
    measured = [own.size for own in found if own.size]
    measured += filter(None, (size_after(report, own.term.end) for own in primary.statements if not own.is_deposit))
    if any(own.treated for own in primary.statements):  # what imaging shows now is not the tumour that was removed
        measured = [s for s in measured if report.rank_at(s[0]) > Rank.CLINICAL or report.evidence.is_surgical(s[0])]
    if measured:
        largest = max(measured, key=lambda size: max(sizes.millimetres(report.text[slice(*size)]) or [0]))
        yield Span(*largest, PRIMARY_SIZE, KNOWN)


def _destroyed_bones(report: Report) -> Iterator[Span]:
    """An impression says 多发骨转移, and leaves it to the findings to say which bones."""
    for lesion in lesions(report, "destruction"):
        for start, end in lesion.sites:
            wording = report.text[start:end]
            if read_site(wording).organ == "骨" and wording not in _ANY_BONE:
                yield Span(start, end, METASTATIC_SITE, KNOWN)


def linked(spans: list[Span], report: Report) -> list[Span]:
    if not spans:
        return spans
    spans = [span for span in spans if span.label != PRIMARY_SIZE or not _is_of_something_else(span, report)]
    row = Row(spans)
    bones = {site.name for site in spread.sites_of(spans, report).values() if site.organ == "骨"}
    if bones and bones <= set(_ANY_BONE):
        for span in _destroyed_bones(report):
            row.add(span)
    if not any(span.label == PRIMARY_SIZE for span in spans) and "m" in report.text:
        primaries, _ = find_primaries(report, spans)
        for span in _size_of(primaries[0], report) if len(primaries) == 1 else ():
            row.add(span)
    return row.spans()
