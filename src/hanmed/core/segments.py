"""A document as runs of labelled and unlabelled text, which can be edited without minding offsets."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from hanmed.core.alignment import OPTIONAL
from hanmed.core.document import Document, Entity, fields_of, flat_entities


class Segment(NamedTuple):
    text: str
    label: str | None = None
    optional: bool = False


def segments_of(document: Document) -> list[Segment]:
    segments, at = [], 0
    for entity in flat_entities(document.entities):
        optional = entity.attributes.get(OPTIONAL, False)
        segments += [Segment(document.text[at : entity.start]), Segment(entity.text, entity.label, optional)]
        at = entity.end
    return [segment for segment in [*segments, Segment(document.text[at:])] if segment.text]


def document_of(segments: Iterable[Segment]) -> Document:
    parts, entities, at = [], [], 0
    for text, label, optional in segments:
        if label and text:
            entities.append(Entity(at, at + len(text), label, text, attributes={OPTIONAL: optional}))
        parts.append(text)
        at += len(text)
    return Document("".join(parts), entities=entities, fields=fields_of(entities))


def sentences_of(segments: Iterable[Segment]) -> list[list[Segment]]:
    """Split after each full stop that is not inside an entity."""
    sentences: list[list[Segment]] = [[]]
    for segment in segments:
        first, *others = [segment.text] if segment.label else re.split("(?<=[。！])", segment.text)
        sentences[-1].append(segment._replace(text=first))
        sentences += [[Segment(text)] for text in others]
    return [sentence for sentence in sentences if any(segment.text for segment in sentence)]
