"""Turns a reviewer's edits into the corrected document, through the task's own steps."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from hanmed.core.document import Document, Entity
from hanmed.core.errors import HanmedError
from hanmed.core.reasons import UNREAD
from hanmed.core.schema import NAME
from hanmed.core.spans import Span
from hanmed.core.task import Task
from hanmed.extraction.decision import finish
from hanmed.extraction.model import bundled_vocabulary
from hanmed.review.edits import Edits, Mark

_vocabulary = cache(bundled_vocabulary)


def _place(own: Entity | Mark) -> tuple[int, int, str]:
    return own.start, own.end, own.label


def _described(original: Document, task: Task, marks: Sequence[Mark]) -> Document:
    """With these marks as its entities, as extraction would have finished it."""
    text = original.text
    view, spans = _vocabulary().view(text), []
    for mark in marks:
        start, end = view.viewed(mark.start, mark.end) if 0 <= mark.start < mark.end <= len(text) else (0, 0)
        if not view.text[start:end].strip():
            raise HanmedError(f"Characters {mark.start} to {mark.end} are blank, or not within the text.")
        spans.append(Span(start, end, mark.label, 1.0))
    # An entity that --terms renamed has its name, and not its text, among the fields.
    renamed = (e for e in original.entities if {e.text, e.value}.isdisjoint(original.fields[e.label]))
    names = {_vocabulary().view(entity.text).text: entity.attributes[NAME.key] for entity in renamed}
    document = finish(original, task, view, task.read(view.text), spans, names)
    scores = {_place(entity): entity.score for entity in original.entities}
    for entity in document.entities:
        entity.score = scores.get(_place(entity))
    status = UNREAD if original.status == UNREAD and not spans else document.status
    return replace(document, status=status, needs_review=original.needs_review, review_reasons=original.review_reasons)


def _in_order(marks: Sequence[Mark]) -> list[Mark]:
    return list({_place(mark): mark for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end))}.values())


def corrected(original: Document, task: Task, edits: Edits) -> tuple[Document, Edits]:
    """The one document that the page, the summary and the downloads show, and the edits in step with it."""
    marks, mentions = edits.marks and _in_order(edits.marks), {}
    document = copy.deepcopy(original) if marks is None else _described(original, task, marks)
    if marks:
        pairs = list(zip(marks, document.entities, strict=True))
        marks = [mark.model_copy(update={"start": entity.start, "end": entity.end}) for mark, entity in pairs]
        for number, (mark, entity) in enumerate(pairs):
            mentions[number] = {key: value for key, value in mark.attributes.items() if key in entity.attributes}
    amendments = task.correct(document, copy.deepcopy(edits.amendments), mentions, edits.status)
    return document, Edits(marks=marks, amendments=amendments, status=edits.status)


def edits_behind(document: Document, original: Document, task: Task) -> Edits:
    """Those that would give a document of review format 1, which stored only the outcome."""
    marks = _in_order([Mark(start=own.start, end=own.end, label=own.label) for own in document.entities])
    plain = _described(original, task, marks)
    unedited = {_place(entity): entity.attributes for entity in (*plain.entities, *original.entities)}
    stored = {_place(entity): entity.attributes for entity in document.entities}
    for mark in marks:
        before: dict[str, Any] = unedited.get(_place(mark), {})
        mark.attributes = {key: own for key, own in stored[_place(mark)].items() if before.get(key, own) != own}
    edits = Edits(marks=marks)
    try:
        derived = corrected(original, task, edits)[0]
    except HanmedError:  # that format took values that contradict each other. They stand until her next change
        edits = Edits(marks=[mark.model_copy(update={"attributes": {}}) for mark in marks])
        derived = corrected(original, task, edits)[0]
    edits.status = None if derived.status == document.status else document.status
    return edits
