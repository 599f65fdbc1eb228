"""Documents and entities: what every reader, model and writer passes along."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from hanmed.core.noise import as_value
from hanmed.core.reasons import Reason

MAX_RECORD_CHARACTERS = 10_000_000


@dataclass(slots=True)
class Entity:
    """A labelled span. Offsets count code points, and `end` is exclusive."""

    start: int
    end: int
    label: str
    text: str
    score: float | None = None
    attributes: dict[str, Any] = field(default_factory=dict)

    @property
    def value(self) -> str:
        """Its text without the wraps, spacing or markup that an export put in it."""
        return as_value(self.text)

    def to_dict(self) -> dict[str, Any]:
        return {
            "start": self.start,
            "end": self.end,
            "label": self.label,
            "text": self.text,
            "score": self.score,
            "attributes": self.attributes,
        }


@dataclass(slots=True)
class Document:
    """One record. Its text is never altered; gold may have `fields` and no `entities`."""

    text: str
    id: str | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    entities: list[Entity] = field(default_factory=list)
    fields: dict[str, list[str]] = field(default_factory=dict)
    needs_review: bool = False
    status: str | None = None
    words: list[tuple[int, int]] | None = None
    review_reasons: list[Reason] = field(default_factory=list)
    # These three are its reader's, and no part of a result.
    origin: Any = field(default=None, repr=False, compare=False)  # where it stood, so that results can go back there
    gap: Reason | None = field(default=None, repr=False, compare=False)  # why some of its text is missing
    labelled: bool = field(default=False, repr=False, compare=False)  # without entities, it has none to find

    def to_dict(self) -> dict[str, Any]:
        """The document as it stands in JSON Lines."""
        record: dict[str, Any] = {
            "id": self.id,
            "text": self.text,
            "meta": self.meta,
            "needs_review": self.needs_review,
            "fields": self.fields,
            "entities": [entity.to_dict() for entity in self.entities],
        }
        record["review_reasons"] = list(map(asdict, self.review_reasons))
        if self.status is not None:
            record["status"] = self.status
        if self.words is not None:
            record["words"] = self.words
        return record


def fields_of(entities: Iterable[Entity]) -> dict[str, list[str]]:
    return distinct_values((entity.label, entity.value) for entity in entities)


def distinct_values(labelled: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The distinct values of each label, in order of first mention."""
    values: dict[str, dict[str, None]] = {}
    for label, value in labelled:
        values.setdefault(label, {})[value] = None
    return {label: list(own) for label, own in values.items()}


def flat_entities(entities: Sequence[Entity]) -> list[Entity]:
    """What one row of tags can hold, in text order: of entities that overlap, the longest."""
    taken: set[int] = set()
    kept = []
    for entity in sorted(entities, key=lambda entity: (entity.start - entity.end, entity.start)):
        if taken.isdisjoint(range(entity.start, entity.end)):
            taken.update(range(entity.start, entity.end))
            kept.append(entity)
    return sorted(kept, key=lambda entity: entity.start)
