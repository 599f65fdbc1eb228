"""Turns what a reviewer marked into a document, through the same steps as extraction."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from pydantic import BaseModel, ValidationError

from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.core.reasons import UNREAD
from hanmed.core.schema import NAME
from hanmed.core.spans import Span
from hanmed.core.task import Task
from hanmed.extraction.decision import finish
from hanmed.extraction.model import bundled_vocabulary
from hanmed.review.batches import Batch
from hanmed.review.shapes import shape

_vocabulary = cache(bundled_vocabulary)


class Mark(BaseModel):
    """The attributes that it does not give are worked out from the text."""

    start: int
    end: int
    label: str
    attributes: dict[str, Any] = {}


@cache
def _attributes_shape(task: Task) -> type[BaseModel]:
    return shape("Attributes", task.schema.all_attributes.values())


def _checked(attributes: dict[str, Any], task: Task) -> dict[str, Any]:
    try:
        return _attributes_shape(task).model_validate(attributes).model_dump(exclude_unset=True)
    except ValidationError as error:
        first = error.errors()[0]
        raise HanmedError(f"attributes.{str(first['loc'][0])[:50]}: {first['msg']}.") from None


def corrected(original: Document, batch: Batch, marks: Sequence[Mark], status: str | None) -> Document:
    text, task = original.text, batch.steps
    if status not in (None, *task.schema.status.choices):
        raise HanmedError(f"This batch's statuses are {', '.join(task.schema.status.choices)}.")
    view = _vocabulary().view(text)
    places = {
        (mark.start, mark.end, mark.label): mark for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end))
    }
    scores = {(entity.start, entity.end, entity.label): entity.score for entity in original.entities}
    spans = []
    for mark in places.values():
        if mark.label not in batch.labels:
            raise HanmedError(f"This batch's labels are {', '.join(batch.labels)}.")
        start, end = view.viewed(mark.start, mark.end) if 0 <= mark.start < mark.end <= len(text) else (0, 0)
        if not view.text[start:end].strip():
            raise HanmedError(f"Characters {mark.start} to {mark.end} are blank, or not within the text.")
        spans.append(Span(start, end, mark.label, 1.0))

    # An entity that --terms renamed has its name, and not its text, among the fields.
    renamed = (e for e in original.entities if {e.text, e.value}.isdisjoint(original.fields[e.label]))
    names = {_vocabulary().view(entity.text).text: entity.attributes[NAME.key] for entity in renamed}
    document = finish(original, task, view, task.read(view.text), spans, names)
    for number, ((place, mark), entity) in enumerate(zip(places.items(), document.entities, strict=True)):
        entity.score = scores.get(place)
        given = _checked(mark.attributes, task).items()
        if changes := {key: value for key, value in given if entity.attributes.get(key, value) != value}:
            task.correct_values(document, number, changes)
            entity.attributes |= changes
    stays_unread = original.status == UNREAD and not spans
    status = status or (UNREAD if stays_unread else document.status)
    return replace(document, status=status, needs_review=original.needs_review, review_reasons=original.review_reasons)
