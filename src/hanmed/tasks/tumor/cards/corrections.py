"""Which of a report's cards stand after a reviewer's amendments, and the status that follows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from hanmed.context.fields import DEFINITE, SUSPECTED
from hanmed.core.amendments import Amendment, paired
from hanmed.core.document import Document, distinct_values
from hanmed.core.schema import NOTHING_FOUND, Record
from hanmed.tasks.tumor.cards.amending import LISTS, PLACING, Amender, Mentions, blank, organ_of
from hanmed.tasks.tumor.cards.status import status_of_cards
from hanmed.tasks.tumor.patients.multiple_primaries import are_one
from hanmed.tasks.tumor.schema import CARD
from hanmed.tasks.tumor.words.kinds import kind_of

_FIELDS = {field.key: field for field in CARD}


class Amended(NamedTuple):
    card: Record
    amendment: Amendment


def _known_by(card: Record) -> str:
    """An organ has one solid tumour, and perhaps a blood cancer of each lineage."""
    return f"{organ_of(card)} {kind_of(card['morphology']).lineage or ''}".strip()


def _outcome(cards: Sequence[Record]) -> list[tuple[Any, ...]]:
    """As much of the cards as a status depends on."""
    return [(c["certainty"], c["morphology"][-1], [own["certainty"] for own in c["metastases"]]) for c in cards]


def _absorb(home: Amended, other: Amended, keys: Iterable[str]) -> None:
    """Gives a card what another has under these keys and it lacks."""
    card = home.card
    for key in keys:
        if key in (*LISTS, "entities"):
            card[key] = card[key] + [own for own in other.card[key] if own not in card[key]]
        elif card[key] is None and key not in home.amendment.values:
            card[key] = other.card[key]
    for key, moved in other.amendment.lists.items():
        own = home.amendment.lists.setdefault(key, [])
        last = max((amendment.id for amendment in own), default=0)
        own += (replace(amendment, id=last + amendment.id) for amendment in moved)
    other.amendment.lists = {}


def _without_twins(standing: list[Amended]) -> list[Amended]:
    """A card that she has moved to where the same tumour already stands becomes one with that."""
    extracted = [own for own in standing if not own.amendment.is_added]
    absorbed: set[int] = set()
    for home in (own for own in extracted if own.amendment.values.keys() & PLACING):
        for other in extracted:
            sides = {home.card["laterality"], other.card["laterality"]} - {None}
            is_free = other is not home and absorbed.isdisjoint((home.amendment.id, other.amendment.id))
            if (
                is_free
                and len(sides) < 2
                and _known_by(home.card) == _known_by(other.card)
                and are_one(home.card, other.card)
            ):
                _absorb(home, other, _FIELDS)
                absorbed.add(other.amendment.id)
    return [own for own in standing if own.amendment.id not in absorbed]


def _follow_status(standing: Sequence[Amended], status: str) -> None:
    """A report that she calls suspected has no definite tumour, and one that she calls malignant has one."""
    is_definite = any(own.card["certainty"] == DEFINITE for own in standing)
    if status in ("suspected", "malignant") and is_definite != (status == "malignant"):
        for card, amendment in standing:
            card["certainty"] = amendment.values["certainty"] = SUSPECTED if is_definite else DEFINITE


def correct(
    document: Document, amendments: Sequence[Amendment], mentions: Mentions, status: str | None
) -> list[Amendment]:
    """Changes the document, and returns the amendments as they now stand. `status` is one that she set."""
    if status == NOTHING_FOUND:
        document.entities, document.fields, document.values["tumors"], document.status = [], {}, [], status
        return list(amendments)
    amender, before = Amender(document, mentions), _outcome(document.values["tumors"])
    every = [
        Amended(card or blank("tumors"), own) for card, own in paired(document.values["tumors"], amendments, _known_by)
    ]
    for card, amendment in every:
        amendment.is_removed = amender.is_gone(card, amendment)
    for card, amendment in every:
        if card["entities"] and all(own.amendment.is_removed for own in every):  # her new mark needs a card
            amendment.is_removed = False
        amender.set_values(card, amendment)
        if amendment.is_added and not card["entities"]:
            amendment.of = _known_by(card)
    standing = _without_twins([own for own in every if not own.amendment.is_removed])
    for gone in (own for own in every if standing and own.amendment.is_removed and own.card["entities"]):
        _absorb(standing[0], gone, (*LISTS, "entities"))
    document.values["tumors"] = cards = [own.card for own in standing]
    if status:
        _follow_status(standing, status)
    for card, amendment in standing:
        amender.settle(card, amendment)
    distinct = distinct_values((label, value) for label, own in document.fields.items() for value in own if value)
    document.fields = {label: distinct.get(label, []) for label in document.fields}
    document.status = status or (
        document.status if _outcome(cards) == before else status_of_cards(cards, document.status)
    )
    shown = [own.amendment for own in standing]
    return shown + [own.amendment for own in every if all(own.amendment is not other for other in shown)]
