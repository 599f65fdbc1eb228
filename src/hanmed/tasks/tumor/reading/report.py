"""A report, with the words for its tumours and sites each found once."""

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, TypeVar

from hanmed.context.boundaries import Place as Stretch
from hanmed.context.reading import Reading
from hanmed.tasks.tumor.reading.evidence import Evidence, Rank
from hanmed.tasks.tumor.words import cues
from hanmed.tasks.tumor.words.places import Place, Word, place_of, site_words
from hanmed.tasks.tumor.words.terms import Term, find_terms

# What may stand between the words of one site, after its last and before its first.
_WITHIN_A_SITE = re.compile(
    r"(?:[左右双两侧上中下前后内外远近端段部区叶壁顶底缘角面尖背基旁周深浅体头颈尾及和与、至的\-/~第\divxs点号交界结合处]"
    r"|\(包括[^()]{1,4}\)|多[发个]|肿大|三角|其他|未特指|部位){0,8}"
)
_ENDS_A_SITE = re.compile(
    r"(?:[上中下前后内外左右远近]{1,3}(?:[叶段端部壁区极]|象限|三分之一)|[部区段壁叶旁]|(?<=膜)下|\d{1,2}点|的?(?:交搭)?跨越|神经(?!内分泌|[鞘纤母]))*"
)
_SIDE_BEFORE = re.compile(r"(?:[左右双两]{1,2}侧?[上中下前后]{0,2}|(?<!术)[上中下前后远近][端段]?)$")
_BEFORE_A_BONE = re.compile(
    r"(?:[左右双两]{1,2}侧?)?(?:多[个根])?(?:(?:第|第?[颈胸腰骶ctls])\d\d?(?:[、\-~至][颈胸腰骶ctls]?\d\d?)*)?[前后]?$"
)
_JOINT = re.compile("[、及和与]")
_SPECIMEN = re.compile(r"[(“\"<\[](?<![^\s,。;:.、示为报理检送\d)].)([^()“”\"<>\[\]]{1,30})[)”\">\]]")


Found = TypeVar("Found")


def once_a_report(find: Callable[["Report"], Found]) -> Callable[["Report"], Found]:
    """Keeps what several steps ask for on the report itself, so that it goes when the report does."""

    @wraps(find)
    def kept(report: "Report") -> Found:
        if find not in report.kept:
            report.kept[find] = find(report)
        found: Found = report.kept[find]
        return found

    return kept


class Report(Reading):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.kept: dict[object, Any] = {}
        self._found: dict[tuple[str, ...], list[Stretch]] = {}

    @cached_property
    def terms(self) -> list[Term]:
        return find_terms(self.text)

    @cached_property
    def _site_words(self) -> list[Word]:
        """Those outside the names of kinds: 肝细胞癌 and 骨肉瘤 say where they are in their own way."""
        pieces, done = list[str](), 0
        for term in self.terms:
            if not term.is_general and term.start >= done:
                pieces += self.text[done : term.start], "·" * (term.end - term.start)
                done = term.end
        words = site_words("".join([*pieces, self.text[done:]]))
        # In 肋骨骨质破坏, the site ends with the rib.
        return [
            w for w in words if not (self.text[w.start : w.end] == "骨质" and self.text[w.start - 1] in "骨椎肋臼体件")
        ]

    @cached_property
    def sites(self) -> list[Stretch]:
        """Each run of anatomical words, with its side and part."""
        text = self.text
        runs: list[Stretch] = []
        for word in self._site_words:
            if runs and self._continues(runs[-1], word):
                runs[-1] = runs[-1][0], word.end
            else:
                lead, reach = (_BEFORE_A_BONE, 24) if word.name == "骨" else (_SIDE_BEFORE, 5)
                side = lead.search(text, max(word.start - reach, runs[-1][1] if runs else 0), word.start)
                runs.append((side.start() if side else word.start, word.end))
        limits = [start for start, _ in [*runs, (len(text), 0)][1:]]
        endings = (_ENDS_A_SITE.match(text, end, limit) for (_, end), limit in zip(runs, limits, strict=True))
        return [(start, ending.end() if ending else end) for (start, end), ending in zip(runs, endings, strict=True)]

    def _continues(self, run: Stretch, word: Word) -> bool:
        """贲门及胃底 is one site, and 肝及肺 two."""
        if word.end - run[0] > 40 or not _WITHIN_A_SITE.fullmatch(self.text, run[1], word.start):
            return False
        if word.kind == "tissue" or not _JOINT.search(self.text, run[1], word.start):
            return True
        if word.name == "骨":  # each bone of a list is a site
            return self.text[run[1]].isdigit()
        earlier = self.place_at(run)
        return not earlier or earlier.organ == word.name

    @cached_property
    def specimens(self) -> list[Stretch]:
        """The brackets in which a pathologist says what was sent."""
        brackets = (match.span(1) for match in _SPECIMEN.finditer(self.text))
        return [own for own in brackets if self.sites_within(*own) and not self._is_a_diagnosis(*own)]

    def _is_a_diagnosis(self, start: int, end: int) -> bool:
        """As in 以“胃癌”收入院, which a clinician wrote."""
        return self.text[start - 1] in '“"' and bool(self.terms_within(start, end))

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self, self.specimens)

    def rank_at(self, at: int) -> Rank:
        return self.evidence.rank_at(at)

    def place_at(self, site: Stretch, tissue: str | None = None) -> Place | None:
        return place_of(self.text[site[0] : site[1]], tissue)

    def sites_within(self, start: int, end: int) -> list[Stretch]:
        sites = self.sites[bisect_left(self.sites, (start,)) : bisect_left(self.sites, (end,))]
        return sites[:-1] if sites and sites[-1][1] > end else sites

    def terms_within(self, start: int, end: int) -> list[Term]:
        return self.terms[bisect_left(self.terms, (start,)) : bisect_left(self.terms, (end,))]

    def says(self, role: str, start: int = 0, end: int | None = None) -> bool:
        """Whether a cue of this role stands in a stretch of the text, denied or not."""
        return bool(cues.pattern(role).search(self.text, max(start, 0), len(self.text) if end is None else end))

    def affirmed(self, *roles: str) -> list[Stretch]:
        """The cues of these roles that are the patient's own, and undenied."""
        return [place for place in self.places_of(*roles) if self.assertion(*place).holds]

    def places_of(self, *roles: str) -> list[Stretch]:
        if roles not in self._found:
            self._found[roles] = [cue.span() for cue in cues.pattern(*roles).finditer(self.text)]
        return self._found[roles]
