"""Whether a later, final diagnosis answers a request form or a suspicion with something benign."""

import re
from bisect import bisect_left
from functools import cached_property

from hanmed.context.boundaries import Place as Stretch
from hanmed.tasks.tumor.reading.evidence import Rank
from hanmed.tasks.tumor.reading.report import Report, once_a_report
from hanmed.tasks.tumor.reading.statements import Statement, statements_of
from hanmed.tasks.tumor.words import cues
from hanmed.tasks.tumor.words.codes import is_registered
from hanmed.tasks.tumor.words.places import ILL_DEFINED, NERVE, NODES, SKIN, SOFT_TISSUE, are_neighbours

_REACH = 1500
_OF_TISSUE = re.compile(
    "病理(?!科|性)|病检|活检示|穿刺|镜下|镜检|石蜡|送检|肉眼|电切|骨髓|血凝块|[涂切]片|免疫组化|标本|取材|切面|hpf"
)
_FINAL = re.compile("(?:出院|最后|最终|修正)诊断")
_ANY_DIAGNOSIS = re.compile("(?:诊断|意见|结论):")
_IN_ANY_SPECIMEN = (SKIN, SOFT_TISSUE, NODES, ILL_DEFINED, NERVE, "骨")
_STILL_TO_COME = re.compile("(?:建议|请|待|结合|需|拟|预约|必要时|以|未)[^,。;]{0,8}$")


class Verdicts:
    def __init__(self, report: Report) -> None:
        self._report = report

    @cached_property
    def _cancers(self) -> list[Statement]:
        """Those that are stated on more than a request form."""
        stated = statements_of(self._report)
        return [own for own in stated if own.rank > Rank.REQUEST and is_registered(own.place, own.kind)]

    def _later(self, at: int) -> list[Statement]:
        first = bisect_left(self._cancers, at, key=lambda own: own.term.start)
        return self._cancers[first : first + 20]

    def _answer(self, at: int, *, is_sure: bool, is_request: bool) -> int | None:
        """Where an answer begins. Only a pathologist can answer a clinician who was sure."""
        text = self._report.text
        patterns = [_OF_TISSUE] if is_sure else [_OF_TISSUE, _ANY_DIAGNOSIS if is_request else _FINAL]
        starts = (match.start() for pattern in patterns for match in pattern.finditer(text, at, at + _REACH))
        return min((own for own in starts if not _STILL_TO_COME.search(text, max(own - 12, 0), own)), default=None)

    def is_benign(self, start: int, end: int) -> bool:
        report = self._report
        terms = report.terms_within(start, end)
        if any(term.kind.behaviour < 2 or report.assertion(term.start, term.end).negated for term in terms):
            return True
        return any(
            report.assertion(*cue.span()).holds for cue in cues.pattern("benign").finditer(report.text, start, end)
        ) or report.says("no_cancer", start, end)

    def overturn(self, start: int, end: int, organ: str | None, *, suspected: bool) -> bool:
        """Of the words at a place, which speak of a cancer in that organ."""
        report = self._report
        if not (suspected or report.rank_at(start) == Rank.REQUEST):
            return False
        if (
            first := self._answer(end, is_sure=not suspected, is_request=report.rank_at(start) == Rank.REQUEST)
        ) is None:
            return False
        last = first + _REACH
        later = self._later(first)
        own = {organ or ""}
        if any(
            not (organ and s.organ) or s.organ == organ or s.is_deposit or are_neighbours(own, {s.organ}) for s in later
        ):
            return False
        sampled = {place.organ for site in report.sites_within(end, last) if (place := report.place_at(site))}
        sampled = {name for name in sampled if name not in _IN_ANY_SPECIMEN}
        is_of_that_organ = not sampled or organ is None or organ in {*sampled, *_IN_ANY_SPECIMEN}
        return (is_of_that_organ or are_neighbours(own, sampled)) and self.is_benign(first, last)

    def overturns(self, statement: Statement) -> bool:
        term, organ = statement.term, statement.organ
        if statement.kind.is_of_the_blood:
            organ, later = None, self._later(term.end)
            is_solid = not any(own.kind.is_of_the_blood for own in later)
            if statement.suspected and is_solid and any(own.rank >= Rank.BIOPSY and not own.suspected for own in later):
                return True  # 淋巴瘤待排, of a mass that proved to be a carcinoma
        return not statement.treated and self.overturn(term.start, term.end, organ, suspected=statement.suspected)

    def standing(self, places: list[Stretch], *, suspected: bool = False) -> list[Stretch]:
        """Of some affirmed cues, those that are not overturned."""
        assertion = self._report.assertion
        return [
            own for own in places if not self.overturn(*own, None, suspected=suspected or assertion(*own).suspected)
        ]

    @cached_property
    def spread_cues(self) -> list[Stretch]:
        """The words for a metastasis. Beside a cancer that stands, a benign finding answers none of them."""
        words = self._report.affirmed("metastasis")
        return self.standing(words) if words and all(map(self.overturns, self._cancers)) else words

    def suspects(self, *roles: str) -> bool:
        """Whether a suspicion of these roles stands."""
        return bool(self.standing(self._report.affirmed(*roles), suspected=True))


@once_a_report
def verdicts_of(report: Report) -> Verdicts:
    return Verdicts(report)
