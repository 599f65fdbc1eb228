"""Applies a reviewer's amendment to one card, and brings its entities and the fields into line."""

from collections.abc import Mapping, Sequence
from typing import Any

from hanmed.context.fields import DEFINITE
from hanmed.core.amendments import WHOLE, Amendment, paired
from hanmed.core.document import Document
from hanmed.core.schema import Record
from hanmed.tasks.tumor import schema
from hanmed.tasks.tumor.cards import recoding
from hanmed.tasks.tumor.schema import BIOMARKER, CARD, METASTATIC_SITE, PRIMARY_SITE, PRIMARY_SIZE
from hanmed.tasks.tumor.words.catalogue import NOWHERE, icd10_codes, morphologies
from hanmed.tasks.tumor.words.kinds import UNSPECIFIED
from hanmed.tasks.tumor.words.places import of_code
from hanmed.tasks.tumor.words.sites import read_site

Mentions = Mapping[int, Mapping[str, Any]]  # the attributes that were set by hand, by entity
PLACING = ("site", "laterality", "icd10", "topography")
# The label of the entities behind each value of a card, and behind the records of its two lists.
_LABELS = {
    **dict.fromkeys((*PLACING, "certainty"), PRIMARY_SITE),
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
LISTS = {"metastases": (METASTATIC_SITE, "site"), "biomarkers": (BIOMARKER, "name")}


def blank(key: str) -> Record:
    if key == "tumors":
        card = Record({field.key: [] if field.many and not field.unit else None for field in CARD})
        card.update(topography=NOWHERE, icd10="C80.9", morphology=UNSPECIFIED, basis="clinical", certainty=DEFINITE)
        return card
    is_spread = key == "metastases"
    return Record(site="", organ=None, certainty=DEFINITE, regional=None) if is_spread else Record(name="", result=None)


def organ_of(card: Record) -> str:
    return of_code(card["topography"]).organ


class Amender:
    """For the cards of one document."""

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
        label, naming = LISTS[key]
        pairs, card[key] = paired(card[key], amendments, lambda own: own[naming]), []
        for found, amendment in pairs:
            record = found or blank(key)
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
        amendment.lists = {key: self._amend_list(card, key, amendment.lists.get(key, [])) for key in LISTS}
        amendment.evidence = {key: self._behind(card, label) for key, label in _LABELS.items()}
        amendment.evidence[WHOLE] = card["entities"]
        size = card["size_mm"] and schema.spelt_size(card["size_mm"])
        for label, keys, name in ((PRIMARY_SITE, PLACING, card["site"]), (PRIMARY_SIZE, ["size_mm"], size)):
            if not amendment.values.keys().isdisjoint(keys):
                self._rename(label, self._behind(card, label), name)
        for key, numbers in amendment.evidence.items():
            for entity in (self._document.entities[number] for number in numbers if key in amendment.values):
                if (own := "mm" if key == "size_mm" else key) in entity.attributes:
                    entity.attributes[own] = card[key]
        for entity in (self._document.entities[number] for number in amendment.evidence["site"]):
            entity.attributes.update(icd10=card["icd10"][:3], certainty=card["certainty"])
            if not amendment.values.keys().isdisjoint(PLACING):
                entity.attributes.update(organ=organ_of(card), laterality=card["laterality"])

    def is_gone(self, card: Record, amendment: Amendment) -> bool:
        """A card that she removed, or whose every mark she removed, until she marks its site again."""
        if amendment.is_removed:
            return not self._behind(card, PRIMARY_SITE)
        return bool(amendment.evidence.get(WHOLE)) and not card["entities"] and not amendment.is_added
