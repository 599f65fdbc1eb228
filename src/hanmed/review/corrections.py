"""Turns what a reviewer marked into a document, with the attributes that extraction would give it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Literal

from pydantic import BaseModel, ConfigDict

from hanmed.core.document import Document, Entity, distinct_values
from hanmed.core.reasons import UNREAD
from hanmed.errors import HanmedError
from hanmed.extraction.attributes import describe
from hanmed.extraction.decoding import Span
from hanmed.extraction.model import bundled_vocabulary
from hanmed.review.batches import Batch

_vocabulary = cache(bundled_vocabulary)


class Attributes(BaseModel):
    """Which of these an entity has depends on its label. One that cannot be told is null."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
    name: str | None = None
    organ: str | None = None
    laterality: Literal["left", "right", "bilateral"] | None = None
    certainty: Literal["definite", "suspected"] | None = None
    icd10: str | None = None
    mm: list[float] | None = None
    negated: bool | None = None
    role: Literal["indication", "contraindication", "caution", "adverse_reaction"] | None = None


class Mark(BaseModel):
    """The attributes that it does not give are worked out from the text."""

    start: int
    end: int
    label: str
    attributes: Attributes = Attributes()


Status = Literal["malignant", "suspected", "treated", "none", "unread"]


def corrected(original: Document, batch: Batch, marks: Sequence[Mark], status: Status | None) -> Document:
    text = original.text
    view = _vocabulary().view(text)
    marks = sorted(marks, key=lambda mark: mark.start)
    found = {(entity.start, entity.end, entity.label): entity for entity in original.entities}
    spans = []
    for mark in marks:
        if mark.label not in batch.labels:
            raise HanmedError(f"This batch's labels are {', '.join(batch.labels)}.")
        start, end = view.viewed(mark.start, mark.end) if 0 <= mark.start < mark.end <= len(text) else (0, 0)
        if not view.text[start:end].strip() and (mark.start, mark.end, mark.label) not in found:
            raise HanmedError(f"Characters {mark.start} to {mark.end} are blank, or not within the text.")
        spans.append(Span(start, end, mark.label, 1.0))
    if any(first.end > second.start for first, second in pairwise(marks)):
        raise HanmedError("Entities cannot overlap.")

    description = describe(batch.task, spans, view.text)
    # An entity that --terms renamed has its name, and not its text, among the fields.
    renamed = {
        e.text: e.attributes["name"]
        for e in original.entities
        if e.text not in original.fields[e.label] and e.value not in original.fields[e.label]
    }
    entities = []
    for mark, worked_out in zip(marks, description.attributes, strict=True):
        own, same = text[mark.start : mark.end], found.get((mark.start, mark.end, mark.label))
        attributes = worked_out | ({"name": renamed[own]} if own in renamed else {})
        attributes |= mark.attributes.model_dump(exclude_unset=True, include=set(attributes))
        entities.append(Entity(mark.start, mark.end, mark.label, own, same.score if same else None, attributes))
    fields = distinct_values((entity.label, renamed.get(entity.text, entity.value)) for entity in entities)
    return replace(
        original,
        entities=entities,
        fields=fields,
        status=status or (original.status if original.status == UNREAD and not entities else description.status),
    )
