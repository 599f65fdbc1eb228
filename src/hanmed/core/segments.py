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
    within: tuple[tuple[int, int, str], ...] = ()  # the start, end and label of each entity that it holds

    def with_text(self, text: str) -> "Segment":
        return self if text == self.text else Segment(text, self.label, self.optional)


def segments_of(document: Document) -> list[Segment]:
    outermost = flat_entities(document.entities)
    inner = (
        [entity for entity in document.entities if entity not in outermost]
        if len(outermost) < len(document.entities)
        else []
    )
    segments, at = [], 0
    for entity in outermost:
        optional, start = entity.attributes.get(OPTIONAL, False), entity.start
        within = tuple(
            (e.start - start, e.end - start, e.label) for e in inner if start <= e.start and e.end <= entity.end
        )
        segments += [Segment(document.text[at:start]), Segment(entity.text, entity.label, optional, within)]
        at = entity.end
    return [segment for segment in [*segments, Segment(document.text[at:])] if segment.text]


def document_of(segments: Iterable[Segment], partial: frozenset[str] = frozenset()) -> Document:
    parts, entities, at = [], [], 0
    for text, label, optional, within in segments:
        if label and text:
            entities.append(Entity(at, at + len(text), label, text, attributes={OPTIONAL: optional}))
            entities += (Entity(at + start, at + end, own, text[start:end]) for start, end, own in within)
        parts.append(text)
        at += len(text)
    return Document("".join(parts), entities=entities, fields=fields_of(entities), partial=partial)


def sentences_of(segments: Iterable[Segment]) -> list[list[Segment]]:
    """Split after each full stop that is not inside an entity."""
    sentences: list[list[Segment]] = [[]]
    for segment in segments:
        first, *others = [segment.text] if segment.label else re.split("(?<=[。！])", segment.text)
        sentences[-1].append(segment._replace(text=first))
        sentences += [[Segment(text)] for text in others]
    return [sentence for sentence in sentences if any(segment.text for segment in sentence)]
