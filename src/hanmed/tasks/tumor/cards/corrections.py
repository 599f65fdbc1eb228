"""Applies a reviewer's amendments to a report's cards, and brings its entities, fields and status into line."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from hanmed.context.fields import DEFINITE, SUSPECTED
from hanmed.core.amendments import WHOLE, Amendment, paired
from hanmed.core.document import Document, distinct_values
from hanmed.core.schema import NOTHING_FOUND, Record
from hanmed.tasks.tumor import schema
from hanmed.tasks.tumor.cards import recoding
from hanmed.tasks.tumor.cards.status import status_of_cards
from hanmed.tasks.tumor.patients.multiple_primaries import are_one
from hanmed.tasks.tumor.schema import BIOMARKER, CARD, METASTATIC_SITE, PRIMARY_SITE, PRIMARY_SIZE
from hanmed.tasks.tumor.words.catalogue import NOWHERE, icd10_codes, morphologies
from hanmed.tasks.tumor.words.kinds import UNSPECIFIED, kind_of
from hanmed.tasks.tumor.words.places import of_code
from hanmed.tasks.tumor.words.sites import read_site

Mentions = Mapping[int, Mapping[str, Any]]  # the attributes that were set by hand, by entity
_PLACING = ("site", "laterality", "icd10", "topography")
_FIELDS = {field.key: field for field in CARD}
# The label of the entities behind each value of a card, and behind the records of its two lists.
_LABELS = {
    **dict.fromkeys((*_PLACING, "certainty"), PRIMARY_SITE),
    **dict.fromkeys(("histology", "morphology", "basis"), schema.HISTOLOGY),
    **dict.fromkeys(("nodes_positive", "nodes_examined"), schema.NODE_COUNT),
    **dict.fromkeys(("vascular_invasion", "perineural_invasion"), schema.INVASION),
    "grade": schema.GRADE,
    "date": schema.DIAGNOSIS_DATE,
    "tnm": schema.TNM,
    "stage": schema.STAGE,
    "size_mm": PRIMARY_SIZE,
    "margin_involved": schema.MARGIN,
}
_LISTS = {"metastases": (METASTATIC_SITE, "site"), "biomarkers": (BIOMARKER, "name")}


class Amended(NamedTuple):
    card: Record
    amendment: Amendment


def _blank(key: str) -> Record:
    if key == "tumors":
        card = Record({field.key: [] if field.many and not field.unit else None for field in CARD})
        card.update(topography=NOWHERE, icd10="C80.9", morphology=UNSPECIFIED, basis="clinical", certainty=DEFINITE)
        return card
    is_spread = key == "metastases"
    return Record(site="", organ=None, certainty=DEFINITE, regional=None) if is_spread else Record(name="", result=None)


def _organ(card: Record) -> str:
    return of_code(card["topography"]).organ


def _known_by(card: Record) -> str:
    """An organ has one solid tumour, and perhaps a blood cancer of each lineage."""
    return f"{_organ(card)} {kind_of(card['morphology']).lineage or ''}".strip()


def _outcome(cards: Sequence[Record]) -> list[tuple[Any, ...]]:
    """As much of the cards as a status depends on."""
    return [(c["certainty"], c["morphology"][-1], [own["certainty"] for own in c["metastases"]]) for c in cards]


class _Correction:
    def __init__(self, document: Document, mentions: Mentions) -> None:
        self._document, self._mentions = document, mentions

    def _behind(self, card: Record, label: str, name: str | None = None) -> list[int]:
        entities = self._document.entities
        own = (number for number in card["entities"] if entities[number].label == label)
        return [number for number in own if name is None or entities[number].attributes.get("name") == name]

    def _of_mentions(self, numbers: Sequence[int], record: Record) -> dict[str, Any]:
        """What was set on these entities, as values of their record. Review format 1 has only such corrections."""
        renamed = {"mm": "size_mm"} | ({"name": "site"} if "site" in record else {})
        changes = (item for number in numbers for item in self._mentions.get(number, {}).items())
        values = {own: value for key, value in changes if (own := renamed.get(key, key)) in record}
        if not values:
            return values
        if values.get("morphology") not in morphologies():
            values.pop("morphology", None)
        if (code := values.get("icd10")) and f"{code}.9" in icd10_codes():
            values["icd10"] = record["icd10"] if record["icd10"].startswith(code) else f"{code}.9"
        return values

    def _rename(self, label: str, numbers: Sequence[int], name: str | None) -> None:
        """Their value among the fields becomes this one, which a person gave."""
        entities, fields = [self._document.entities[number] for number in numbers], self._document.fields
        fields.setdefault(label, []).append(name or "")
        for entity in entities:
            old = (entity.value, entity.attributes.get("name"))
            fields[label] = [name or "" if value in old else value for value in fields[label]]
            entity.attributes["name"] = name

    def _amend_list(self, card: Record, key: str, amendments: Sequence[Amendment]) -> list[Amendment]:
        label, naming = _LISTS[key]
        pairs, card[key] = paired(card[key], amendments, lambda own: own[naming]), []
        for found, amendment in pairs:
            record = found or _blank(key)
            numbers = self._behind(card, label, record[naming]) if found else []
            amendment.evidence = {WHOLE: numbers}
            amendment.is_removed &= not numbers  # she has marked it again
            amendment.values = self._of_mentions(numbers, record) | amendment.values
            for own, value in amendment.values.items():
                record.update({own: value} | ({"organ": read_site(value.lower()).organ} if own == "site" else {}))
            if not found:
                amendment.of = record[naming]
            if not amendment.is_removed:
                card[key].append(record)
                self._follow(label, numbers, record, amendment)
        return sorted((amendment for _, amendment in pairs), key=lambda amendment: amendment.is_removed)

    def _follow(self, label: str, numbers: Sequence[int], record: Record, amendment: Amendment) -> None:
        """Gives a metastasis's or a marker's entities what she gave its record."""
        if label == METASTATIC_SITE and "site" in amendment.values:
            self._rename(label, numbers, record["site"])
        for number in numbers if amendment.values else ():
            attributes = self._document.entities[number].attributes
            attributes.update({key: value for key, value in record.items() if key in attributes})

    def set_values(self, card: Record, amendment: Amendment) -> None:
        own = [number for number in card["entities"] if self._document.entities[number].label in _LABELS.values()]
        amendment.values = self._of_mentions(own, card) | amendment.values
        for key, value in amendment.values.items():
            recoding.set_value(card, key, value)
        if amendment.values:
            recoding.check(card)

    def settle(self, card: Record, amendment: Amendment) -> None:
        """Amends its lists, and gives its entities and the fields what she gave the card."""
        amendment.lists = {key: self._amend_list(card, key, amendment.lists.get(key, [])) for key in _LISTS}
        amendment.evidence = {key: self._behind(card, label) for key, label in _LABELS.items()}
        amendment.evidence[WHOLE] = card["entities"]
        size = card["size_mm"] and schema.spelt_size(card["size_mm"])
        for label, keys, name in ((PRIMARY_SITE, _PLACING, card["site"]), (PRIMARY_SIZE, ["size_mm"], size)):
            if not amendment.values.keys().isdisjoint(keys):
                self._rename(label, self._behind(card, label), name)
        for key, numbers in amendment.evidence.items():
            for entity in (self._document.entities[number] for number in numbers if key in amendment.values):
                if (own := "mm" if key == "size_mm" else key) in entity.attributes:
                    entity.attributes[own] = card[key]
        for entity in (self._document.entities[number] for number in amendment.evidence["site"]):
            entity.attributes.update(icd10=card["icd10"][:3], certainty=card["certainty"])
            if not amendment.values.keys().isdisjoint(_PLACING):
                entity.attributes.update(organ=_organ(card), laterality=card["laterality"])

    def is_gone(self, card: Record, amendment: Amendment, *, is_alone: bool) -> bool:
        """A card that she removed, or whose every mark she removed, until she marks it again."""
        if amendment.is_removed:
            return not (self._behind(card, PRIMARY_SITE) or (is_alone and card["entities"]))
        return bool(amendment.evidence.get(WHOLE)) and not card["entities"] and not amendment.is_added


def _absorb(home: Amended, other: Amended, keys: Iterable[str]) -> None:
    """Gives a card what another has under these keys and it lacks."""
    card = home.card
    for key in keys:
        if key in (*_LISTS, "entities"):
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
    for home in (own for own in extracted if own.amendment.values.keys() & _PLACING):
        for other in extracted:
            sides = {home.card["laterality"], other.card["laterality"]} - {None}
            is_free = other is not home and absorbed.isdisjoint((home.amendment.id, other.amendment.id))
            if (
                is_free
                and len(sides) < 2
                and _organ(home.card) == _organ(other.card)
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
    correction, before = _Correction(document, mentions), _outcome(document.values["tumors"])
    every = [
        Amended(card or _blank("tumors"), own) for card, own in paired(document.values["tumors"], amendments, _known_by)
    ]
    for card, amendment in every:
        is_alone = all(own.amendment.is_removed for own in every)
        amendment.is_removed = correction.is_gone(card, amendment, is_alone=is_alone)
        correction.set_values(card, amendment)
        if amendment.is_added and not card["entities"]:
            amendment.of = _known_by(card)
    standing = _without_twins([own for own in every if not own.amendment.is_removed])
    for gone in (own for own in every if standing and own.amendment.is_removed and own.card["entities"]):
        _absorb(standing[0], gone, (*_LISTS, "entities"))
    document.values["tumors"] = cards = [own.card for own in standing]
    if status:
        _follow_status(standing, status)
    for card, amendment in standing:
        correction.settle(card, amendment)
    distinct = distinct_values((label, value) for label, own in document.fields.items() for value in own if value)
    document.fields = {label: distinct.get(label, []) for label in document.fields}
    document.status = status or (
        document.status if _outcome(cards) == before else status_of_cards(cards, document.status)
    )
    shown = [own.amendment for own in standing]
    return shown + [own.amendment for own in every if all(own.amendment is not other for other in shown)]
