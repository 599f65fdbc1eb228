"""Carries a reviewer's correction of an entity's attributes over to its tumour's card."""

from collections.abc import Mapping
from typing import Any

from hanmed.core.document import Document
from hanmed.tasks.tumor.schema import BIOMARKER, METASTATIC_SITE, PRIMARY_SITE

_RENAMED = {"mm": "size_mm"}


def carry_over(document: Document, number: int, changes: Mapping[str, Any]) -> None:
    """Call it before the entity at `number` is changed."""
    entity = document.entities[number]
    name = entity.attributes.get("name")
    for card in (card for card in document.values["tumors"] if number in card["entities"]):
        if entity.label == METASTATIC_SITE:
            targets, renamed = [own for own in card["metastases"] if own["site"] == name], {"name": "site"}
        elif entity.label == BIOMARKER:
            targets, renamed = [own for own in card["biomarkers"] if own["name"] == name], {}
        else:
            targets, renamed = [card], _RENAMED | ({"name": "site"} if entity.label == PRIMARY_SITE else {})
        for target in targets:
            own = ((renamed.get(key, key), value) for key, value in changes.items())
            target.update({key: value for key, value in own if key in target})
        if "icd10" in changes:  # the site that it was coded from no longer holds
            card["topography"] = None
