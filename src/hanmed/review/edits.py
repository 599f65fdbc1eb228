"""What a reviewer has changed in a record, and whether its schema allows that."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from hanmed.core.amendments import Amendment, Amendments
from hanmed.core.errors import HanmedError
from hanmed.core.schema import Field, Schema
from hanmed.formats.values import encoded
from hanmed.review.shapes import shape

_LONGEST_TEXT = 10_000


class Mark(BaseModel):
    start: int
    end: int
    label: str
    attributes: dict[str, Any] = {}  # those that were set by hand. The rest are worked out from the text


class Edits(BaseModel):
    marks: list[Mark] | None = None  # every entity, once she has changed any
    amendments: dict[str, list[Amendment]] = {}
    status: str | None = None  # if she set it

    def stored(self) -> str:
        return encoded(self.model_dump()).decode()


def _field(fields: Sequence[Field], key: str, *, has_parts: bool) -> Field:
    for field in fields:
        if field.key == key and isinstance(field.kind, tuple) == has_parts and (field.is_brief or not field.many):
            return field
    raise HanmedError(f"There is no value {key[:50]} to correct.")


def _amended(fields: Sequence[Field], amendments: Amendments) -> Iterator[tuple[Field, Any]]:
    for key, own in amendments.items():
        parts = _field(fields, key, has_parts=True).kind
        assert isinstance(parts, tuple)
        for amendment in own:
            yield from ((_field(parts, key, has_parts=False), value) for key, value in amendment.values.items())
            yield from _amended(parts, amendment.lists)


def _set_by_hand(edits: Edits, schema: Schema) -> list[tuple[Field, Any]]:
    attributes = list(schema.all_attributes.values())
    given = (item for mark in edits.marks or () for item in mark.attributes.items())
    of_marks = [(_field(attributes, key, has_parts=False), value) for key, value in given]
    return [
        *of_marks,
        *_amended(schema.values, edits.amendments),
        *([(schema.status, edits.status)] if edits.status else []),
    ]


def _is_valid(field: Field, value: Any) -> bool:
    if value is None or value in ("", []):
        return not field.is_required and value is None
    try:
        shape("Value", [field]).model_validate({field.key: value}, strict=True)
    except ValidationError:
        return False
    texts = [field.spelt(own, chinese=False) for own in (value if field.many else [value])]
    if field.codes:
        return value in field.codes()
    return all(len(text) <= _LONGEST_TEXT and re.fullmatch(field.pattern or "(?s).*", text) for text in texts)


def check(edits: Edits, before: Edits, schema: Schema, labels: Sequence[str]) -> None:
    """Refuses a new value that is not valid. One that is already stored may be from a release that took any."""
    if any(mark.label not in labels for mark in edits.marks or ()):
        raise HanmedError(f"This batch's labels are {', '.join(labels)}.")
    stored = _set_by_hand(before, schema)
    for field, value in _set_by_hand(edits, schema):
        if (field, value) not in stored and not _is_valid(field, value):
            raise HanmedError(f"That is no valid value for {field.key}.")
