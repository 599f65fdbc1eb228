"""Documents and entities: what every reader, model and writer passes along."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from hanmed.core.noise import as_value
from hanmed.core.reasons import Reason
from hanmed.core.schema import Field, Name, as_records

MAX_RECORD_CHARACTERS = 10_000_000
REASON_FIELDS = tuple(
    Field(key, kind, Name(key, key))
    for key, kind in {"code": str, "en": str, "zh": str, "start": int, "end": int}.items()
)
SOURCE_KEYS = ("id", "text", "meta")  # of a document's dict. The rest is its result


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
    values: dict[str, Any] = field(default_factory=dict)  # those of its task, each also an attribute
    # These are its reader's, and no part of a result.
    origin: Any = field(default=None, repr=False, compare=False)  # where it stood, so that results can go back there
    gap: Reason | None = field(default=None, repr=False, compare=False)  # why some of its text is missing
    labelled: bool = field(default=False, repr=False, compare=False)  # without entities, it has none to find
    partial: frozenset[str] = field(default=frozenset(), repr=False, compare=False)  # labels that its gold may lack

    def __getattr__(self, name: str) -> Any:
        if name != "values" and name in self.values:
            return self.values[name]
        raise AttributeError(f"This document has no {name}.")

    def to_dict(self) -> dict[str, Any]:
        """The document as it stands in JSON Lines."""
        record: dict[str, Any] = {
            "id": self.id,
            "text": self.text,
            "meta": self.meta,
            "needs_review": self.needs_review,
            "fields": self.fields,
            "entities": [entity.to_dict() for entity in self.entities],
            "review_reasons": [reason.to_dict() for reason in self.review_reasons],
        }
        if self.status is not None:
            record["status"] = self.status
        if self.words is not None:
            record["words"] = self.words
        if self.partial:
            record["partial"] = sorted(self.partial)
        return record | self.values if self.values else record

    def result(self) -> dict[str, Any]:
        """Its dict without the record itself."""
        return {key: value for key, value in self.to_dict().items() if key not in SOURCE_KEYS}

    def with_result(self, result: Mapping[str, Any]) -> Document:
        """A copy with what `result` gave, in this release or an earlier one."""
        values = dict(result)
        entities, reasons, words = (values.pop(key, None) for key in ("entities", "review_reasons", "words"))
        return replace(
            self,
            entities=[Entity(**entity) for entity in entities or ()],
            review_reasons=[Reason(**reason) for reason in reasons or ()],
            words=None if words is None else [(start, end) for start, end in words],
            fields=values.pop("fields", {}),
            needs_review=values.pop("needs_review", False),
            status=values.pop("status", None),
            values=as_records(values),
        )


def labels_in(documents: Iterable[Document]) -> set[str]:
    """The labels that have at least one entity or value."""
    found: set[str] = set()
    for document in documents:
        found.update(entity.label for entity in document.entities)
        found.update(label for label, values in document.fields.items() if values)
    return found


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
