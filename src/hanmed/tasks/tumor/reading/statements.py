"""What a report states about each tumour: its kind, its place, how sure it is, and on what evidence."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from hanmed.context.boundaries import Place as Stretch
from hanmed.tasks.tumor.reading.evidence import Rank
from hanmed.tasks.tumor.reading.report import Report, once_a_report
from hanmed.tasks.tumor.words import cues
from hanmed.tasks.tumor.words.kinds import Kind
from hanmed.tasks.tumor.words.places import ILL_DEFINED, NODES, Place, of_code, place_of, site_words
from hanmed.tasks.tumor.words.terms import Term

_LONGEST_GAP = 20  # between a site and its tumour's word
_KEEPS_APART = re.compile("转移|术后|[,;。]|切除术|合并|伴(?!有?[鳞腺黏粘])|未见|囊肿|结石|息肉(?![样型状癌恶])|炎")
_ONLY_SEEN_THERE = re.compile("见|少[许量]|[中内]有|与")
_IN_THE_PAST = re.compile(
    r"[^,。;?伴并]{0,14}?(?:[术疗]后(?!病[理检]|诊断|标本)|病?史|根治术(?!.{0,2}标本)|切除术(?!.{0,2}标本)|[化放]疗)"
)
_ALSO = re.compile(r"(?:\([^()]{0,8}\))?[及和与、+并][高中低分化\-]{0,6}")
# For an organ, those that reports name when they mean it.
_NAMED_FOR_IT = {
    "垂体": ["脑"],
    "颅咽管": ["脑", "垂体"],
    "松果体": ["脑"],
    "颅神经": ["脑"],
    "宫颈": ["子宫"],
    "胸腺": ["纵隔"],
}
_OR_IN_THE_CORD = ("C71.9", "C70.0")
_OFTEN_REACHED = (NODES, "肝", "肺", "骨", "脑", "脑膜", "胸膜", "腹膜", "肾上腺", "卵巢", "皮肤", ILL_DEFINED)
_OF_ANY_REGION = ("C47", "C49", "C76", "C77", "C68.9")


class Link(Enum):
    """How a statement came by its place."""

    NAMED = auto()  # 胃窦腺癌, or a kind that has its own place
    SPECIMEN = auto()  # (胃窦)腺癌
    SEEN = auto()  # 网膜见腺癌
    NEARBY = auto()  # 胃窦见肿块,活检示腺癌
    NONE = auto()


@dataclass(frozen=True)
class Statement:
    term: Term
    place: Place | None
    site: Stretch | None  # where the text names the place
    link: Link
    rank: Rank
    suspected: bool
    treated: bool
    is_minor: bool  # a lesser part of a tumour, which does not decide its kind
    is_deposit: bool  # of a tumour that arose elsewhere

    @property
    def organ(self) -> str | None:
        return self.place.organ if self.place else None

    @cached_property
    def kind(self) -> Kind:
        return self.term.kind_in(self.organ)


def _site_before(report: Report, term: Term, floor: int) -> Stretch | None:
    first = max(report.clauses.around(term.start, term.end)[0], floor)
    if not (sites := report.sites_within(first, term.start)):
        return None
    gap = report.text[sites[-1][1] : term.start].replace("转移性", "").removesuffix("转移")
    return sites[-1] if len(gap) <= _LONGEST_GAP and not _KEEPS_APART.search(gap) else None


def _specimen_of(report: Report, term: Term) -> Stretch | None:
    """The site in the last brackets before it, or in brackets just after it."""
    after = report.sites_within(term.end, term.end + 14) if report.text.startswith("(", term.end) else []
    if after and after[0][0] == term.end + 1:
        return after[0]
    count = bisect_left(report.specimens, (term.start,))
    earlier = report.specimens[max(count - 1, 0) : count]
    earlier = [own for own in earlier if not report.text.startswith(NODES, own[1] + 1)]  # it only says which nodes
    first = report.sentences.around(term.start, term.end)[0] - 60
    return next((report.sites_within(*own)[0] for own in earlier if first <= own[0] and own[1] <= term.start), None)


def lesion_sites(report: Report, start: int, end: int) -> list[Stretch]:
    """The sites of a stretch at which something was seen or sampled."""
    cue = cues.pattern("mass", "lesion", "sampled")
    return [
        site
        for site in report.sites_within(start, end)
        if cue.search(report.text, site[1], min(site[1] + 16, end)) and report.assertion(*site).holds
    ]


def _site_of(report: Report, term: Term, previous: Term | None) -> tuple[Stretch | None, Link]:
    floor = previous.end if previous else 0
    if site := _site_before(report, term, floor):
        gap = report.text[site[1] : term.start]
        is_invading = cues.pattern("invading").match(report.text, term.end) and gap
        if is_invading or _ONLY_SEEN_THERE.search(gap):
            return site, Link.SEEN
        return site, Link.SPECIMEN if any(mark in gap for mark in ")>]") else Link.NAMED
    if (site := _specimen_of(report, term)) and (site[0] >= floor or not previous or previous.kind.behaviour < 3):
        return site, Link.SPECIMEN
    first = max(report.sentences.around(term.start, term.end)[0], floor, term.start - 80)
    return next(((site, Link.NEARBY) for site in lesion_sites(report, first, term.start)), (None, Link.NONE))


def tissue_of(kind: Kind) -> str | None:
    """In which a tumour of this kind arises, where only a region of the body is named."""
    if kind.is_of_the_blood:
        return "node"
    return kind.tissue or ("skin" if kind.code[:3] in ("807", "808", "809") or kind.behaviour == 2 else None)


def _own_place(term: Term, wording: str) -> Place | None:
    """That which its kind or its name implies."""
    if code := term.kind.topography:
        return of_code(code)._replace(is_vague=code in _OR_IN_THE_CORD)
    is_named_in_it = not term.is_general and any(word.start == 0 for word in site_words(wording))
    place = place_of(wording) if is_named_in_it else None
    return place if place and not place.code.startswith(_OF_ANY_REGION) else None


def _fits(place: Place, own: Place, kind: Kind) -> bool:
    """Whether a named place can be that of a kind that has a usual place of its own."""
    if kind.is_of_the_blood:
        return kind.is_a_lymphoma
    if own.organ == "脑膜":
        return place.organ == "脑膜"
    if place.organ == own.organ:
        return not kind.topography or not own.detail
    is_only_near = place.organ in _NAMED_FOR_IT.get(own.organ, ())
    return not is_only_near and not place.code.startswith(("C76", "C77", "C44", "C49"))


def _is_called_a_deposit(report: Report, term: Term, site: Stretch | None, floor: int) -> bool:
    """转移性肝癌 is a deposit in the liver, but 转移性结肠癌 one from the colon, and so is 肝转移性肺腺癌."""
    text = report.text
    if cues.pattern("secondary_after").match(text, term.end):
        return True
    if not (word := cues.ending("secondary_before").search(text, max(term.start - 10, floor), term.start)):
        return False
    place = report.place_at(site) if site and site[0] > word.start() else None
    has_another_site = report.sites_within(max(word.start() - 14, floor), word.start())
    return not place or (place.organ in _OFTEN_REACHED and not has_another_site)


def _is_minor(report: Report, term: Term, previous: Term | None) -> bool:
    """After 伴 or 部分, or the second in a list of kinds."""
    floor = previous.end if previous else 0
    if previous and not previous.is_general and _ALSO.fullmatch(report.text, floor, term.start):
        return True
    first = max(report.clauses.around(term.start, term.end)[0], floor, term.start - 10)
    return report.says("minor", first, term.start) or report.text.startswith(("成分", "成份"), term.end)


def _statement(report: Report, term: Term, previous: Term | None, *, suspected: bool) -> Statement:
    floor = previous.end if previous else 0
    site, link = _site_of(report, term, previous)
    place = report.place_at(site, tissue_of(term.kind)) if site else None
    own = _own_place(term, report.text[term.start : term.end])
    is_in_nodes = bool(place and place.organ == NODES and link != Link.NEARBY)
    is_adjacent = link == Link.NAMED and (not term.is_general or (site and site[1] == term.start))
    has_spread_there = not is_adjacent and report.text.startswith("转移", term.end)  # 网膜见癌转移
    is_deposit = _is_called_a_deposit(report, term, site, floor) or is_in_nodes or has_spread_there
    if own and not (place and _fits(place, own, term.kind)):
        is_at_its_site = link in (Link.NAMED, Link.SPECIMEN) and not term.kind.is_of_the_blood and not is_in_nodes
        own = own._replace(side=place.side) if place and place.organ == own.organ else own
        place, site, link, is_deposit = own, site if is_at_its_site else None, Link.NAMED, False
    treated = bool(_IN_THE_PAST.match(report.text, term.end))
    return Statement(
        term,
        place,
        site,
        link if place else Link.NONE,
        report.rank_at(term.start),
        suspected=suspected and not treated,
        treated=treated,
        is_minor=_is_minor(report, term, previous),
        is_deposit=is_deposit and not term.kind.is_of_the_blood,
    )


def _is_incidental(report: Report, term: Term) -> bool:
    """癌栓 and 癌累及 speak of a tumour that is named elsewhere, and 鳞癌抗原 of none."""
    if cues.pattern("secondary_after").match(report.text, term.end):
        return False
    if word := cues.pattern("incidental_after").match(report.text, term.end):
        return term.is_general or word[0].endswith(("抗原", "物", "栓"))
    if not (term.is_general and cues.pattern("extent_after").match(report.text, term.end)):
        return False
    site = report.sites_within(term.start - 12, term.start)[-1:]
    place = report.place_at(site[0]) if site and site[0][1] == term.start else None
    is_named = place and not place.code.startswith(_OF_ANY_REGION)  # 喉癌累及下咽
    return not is_named and not report.text.endswith(("分化", "早期", "期"), 0, term.start)


@once_a_report
def statements_of(report: Report) -> list[Statement]:
    """The patient's own and undenied, benign ones too."""
    found = []
    for previous, term in zip([None, *report.terms], report.terms, strict=False):
        assertion = report.assertion(term.start, term.end)
        only_repeats = term.is_general and previous and previous.end == term.start and previous.kind.behaviour == 3
        if assertion.holds and not only_repeats and not _is_incidental(report, term):
            found.append(_statement(report, term, previous, suspected=assertion.suspected))
    return found
