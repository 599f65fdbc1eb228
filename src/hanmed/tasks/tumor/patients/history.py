"""A patient's tumours across her reports, each with the values that the best evidence gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from hanmed.context.fields import DEFINITE, SUSPECTED
from hanmed.core.reasons import Reason
from hanmed.core.schema import Record
from hanmed.tasks.tumor.patients.multiple_primaries import UNPLACED, are_one, is_proven
from hanmed.tasks.tumor.schema import BASES
from hanmed.tasks.tumor.words.codes import icd10
from hanmed.tasks.tumor.words.kinds import kind_of
from hanmed.tasks.tumor.words.places import of_code
from hanmed.tasks.tumor.words.sites import read_site

_FROM_THE_WEAKEST = list(BASES)[::-1]


class Visit(NamedTuple):
    """What is kept of one report."""

    id: str
    date: date | None
    status: str | None
    tumors: Sequence[Record]
    sizes: Sequence[tuple[str, ...]]  # for each tumour, as they are written
    ruled_out: Sequence[Record]
    reasons: Sequence[Reason]


class Mention(NamedTuple):
    order: int  # of its report, in time
    visit: Visit
    card: Record
    sizes: tuple[str, ...] = ()


def _strength(card: Record) -> tuple[int, bool]:
    return _FROM_THE_WEAKEST.index(card["basis"]), card["certainty"] == DEFINITE


@dataclass(eq=False)
class Tumour:
    mentions: list[Mention] = field(default_factory=list)  # of itself, the best evidence first
    deposits: list[Mention] = field(default_factory=list)  # of its spread alone
    is_shared: bool = False  # a deposit may be another tumour's

    @property
    def in_time(self) -> list[Mention]:
        return sorted([*self.mentions, *self.deposits], key=lambda mention: mention.order)

    def value(self, key: str) -> Any:
        """From the best evidence that gives one, and there from the latest."""
        return next((own.card[key] for own in self.mentions if own.card[key] not in (None, [])), None)

    @property
    def placing(self) -> Record:
        """The best card that names a part of the organ."""
        cards = [mention.card for mention in self.mentions]
        own = (card for card in cards if card["topography"][:3] == cards[0]["topography"][:3])
        return next((card for card in own if of_code(card["topography"]).detail), cards[0])

    @property
    def typing(self) -> Record:
        """The best card that names a kind: the invasive over the in situ, and the exact over the vague."""

        def authority(card: Record) -> tuple[int, ...]:
            kind = kind_of(card["morphology"])
            return bool(card["histology"]), is_proven(card), kind.behaviour, kind.exactness

        return max((mention.card for mention in [*self.mentions, *self.deposits]), key=authority)

    @property
    def icd10(self) -> str | None:
        typing = self.typing
        kind = kind_of(typing["morphology"])
        place = self.placing["topography"]
        return typing["icd10"] if kind.is_of_the_blood or typing["topography"] == place else icd10(of_code(place), kind)

    @property
    def sides(self) -> set[str]:
        cards = [mention.card for mention in self.mentions]
        sure = [card for card in cards if card["certainty"] == DEFINITE and card["laterality"]]
        return {card["laterality"] for card in sure or cards} - {None}

    def metastases(self, answers: Sequence[tuple[int, Record]]) -> dict[str, str]:
        """Each site with its certainty, but for those that a later report rules out."""
        found: dict[str, str] = {}
        for order, _, card, _ in self.in_time:
            for own in card["metastases"]:
                if not _is_answered(order, own["organ"], read_site(own["site"]).laterality, own["certainty"], answers):
                    found[own["site"]] = (
                        DEFINITE if DEFINITE in (found.get(own["site"]), own["certainty"]) else SUSPECTED
                    )
        return found


def _is_answered(
    order: int, organ: str | None, side: str | None, certainty: str, answers: Sequence[tuple[int, Record]]
) -> bool:
    """A definite metastasis that is only no longer seen may have been treated."""
    return any(
        later > order
        and answer["organ"] == organ
        and (side == answer["laterality"] or None in (side, answer["laterality"]))
        and (certainty != DEFINITE or answer["how"] != "not_seen")
        for later, answer in answers
    )


def answers_of(visits: Sequence[Visit]) -> list[tuple[int, Record]]:
    """What was ruled out, with the order of the last report that did."""
    latest = {tuple(own.values()): (order, own) for order, visit in enumerate(visits) for own in visit.ruled_out}
    return list(latest.values())


def _is_overturned(tumour: Tumour, answers: Sequence[tuple[int, Record]]) -> bool:
    benign = [(order, answer) for order, answer in answers if answer["how"] == "benign"]
    return all(
        card["certainty"] != DEFINITE
        and _is_answered(order, read_site(card["site"] or "?").organ, card["laterality"], SUSPECTED, benign)
        for order, _, card, _ in tumour.mentions
    )


def _mentions(visits: Sequence[Visit]) -> Iterator[Mention]:
    for order, visit in enumerate(visits):
        yield from (Mention(order, visit, card, sizes) for card, sizes in zip(visit.tumors, visit.sizes, strict=True))


def _without_deposits(tumours: list[Tumour]) -> list[Tumour]:
    """A biopsy of a known metastasis is no second primary, unless its kind is that organ's own."""
    spread = {id(t): {own["organ"] for m in t.mentions for own in m.card["metastases"]} for t in tumours}
    for tumour in list(tumours):
        organ, kind = of_code(tumour.placing["topography"]).organ, kind_of(tumour.typing["morphology"])
        is_only_sampled = all(is_proven(mention.card) for mention in tumour.mentions) and kind.is_a_carcinoma
        sources = (own for own in tumours if own is not tumour and organ in spread[id(own)])
        if is_only_sampled and not kind.topography and (source := next(sources, None)):
            source.deposits += tumour.mentions
            source.is_shared = True
            tumours.remove(tumour)
    return tumours


def tumours_of(visits: Sequence[Visit]) -> list[Tumour]:
    """`visits` are in the order of time."""
    mentions = sorted(_mentions(visits), key=lambda own: (_strength(own.card), own.order), reverse=True)
    unplaced = [own for own in mentions if own.card["icd10"].startswith(UNPLACED)]
    tumours: list[Tumour] = []
    for mention in (own for own in mentions if not own.card["icd10"].startswith(UNPLACED)):
        if not (home := next((own for own in tumours if are_one(own.mentions[0].card, mention.card)), None)):
            tumours.append(home := Tumour())
        home.mentions.append(mention)
    answers = answers_of(visits)
    tumours = _without_deposits([tumour for tumour in tumours if not _is_overturned(tumour, answers)])
    tumours.sort(key=lambda tumour: tumour.in_time[0].order)
    can_spread = [
        own
        for own in tumours
        if (kind := kind_of(own.typing["morphology"])).behaviour == 3 and not kind.is_of_the_blood
    ]
    for tumour in can_spread:
        tumour.deposits += unplaced
        tumour.is_shared |= bool(unplaced) and len(can_spread) > 1
    if unplaced and not can_spread and not _is_overturned(Tumour(unplaced), answers):
        tumours.append(Tumour(unplaced))
    return tumours
