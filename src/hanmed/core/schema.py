"""What a task's results hold. Arrow types, table columns, validation and the page's controls all come from it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hanmed.core.reasons import UNREAD


class Name(NamedTuple):
    en: str
    zh: str

    def in_language(self, *, chinese: bool) -> str:
        return self.zh if chinese else self.en


class Record(dict[str, Any]):
    """A nested value. Its keys are also its attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


def as_records(value: Any) -> Any:
    """A value from JSON, with each of its objects as a Record."""
    if isinstance(value, dict):
        return Record({key: as_records(own) for key, own in value.items()})
    return list(map(as_records, value)) if isinstance(value, list) else value


@dataclass(frozen=True)
class Field:
    """An entity's attribute, a document's value, or a part of either. Any of them may be null."""

    key: str
    kind: type | tuple[Field, ...]  # str, int, float, bool, dict of texts by name, or the fields of a nested record
    name: Name
    many: bool = False  # it is a list of its kind
    choices: Mapping[str, Name] = field(default_factory=dict)
    unit: str = ""
    is_brief: bool = True  # it is shown wherever its entity is
    usual: Any = None  # a value that goes without saying
    style: str = ""  # "struck" or "dashed": how the page marks an entity with any other value
    is_shared: bool = False  # a correction of it holds for every mention of the same text
    # For a person who sets it by hand:
    is_required: bool = False
    decides_status: bool = False  # so a change of it ends a status that was set by hand
    codes: Callable[[], Mapping[str, str]] | None = None  # gives those that are valid, with their Chinese names
    pattern: str = ""  # that it must match, or each item of it
    example: str = ""  # of what may be typed

    def spelt(self, value: Any, *, chinese: bool) -> str:
        """The value for a person. In English, a choice keeps the code that programs see."""
        if isinstance(value, list):
            return ("×" if self.unit else ",").join(self.spelt(own, chinese=chinese) for own in value)
        if isinstance(value, dict) and isinstance(self.kind, tuple):
            return " ".join(filter(None, (part.spelt(value.get(part.key), chinese=chinese) for part in self.kind)))
        if isinstance(value, bool):
            return (YES if value else NO).in_language(chinese=chinese)
        if isinstance(value, float):
            return f"{value:g}"
        return "" if value is None else self.choices[value].zh if chinese and value in self.choices else str(value)

    def lines(self, value: Any, *, chinese: bool) -> list[str]:
        """The value for a person, with a line for each of its records and a name before each part."""
        if not isinstance(self.kind, tuple):
            return list(filter(None, [self.spelt(value, chinese=chinese)]))
        records = filter(None, (value or []) if self.many else [value])
        parts = (
            [(part, part.spelt(record.get(part.key), chinese=chinese)) for part in self.kind if part.is_brief]
            for record in records
        )
        return [
            "; ".join(f"{part.name.in_language(chinese=chinese)}: {text}" for part, text in own if text)
            for own in parts
        ]


YES, NO = Name("yes", "是"), Name("no", "否")
# Every task has this attribute: a user's terms can rename any entity.
NAME = Field("name", str, Name("Name", "规范名"), is_brief=False, is_shared=True)
NOTHING_FOUND = "none"  # the status of a record that was read, and has nothing of what its task looks for


@dataclass(frozen=True)
class Schema:
    title: Name
    about: Name
    labels: Mapping[str, Name]
    attributes: tuple[Field, ...] = ()
    values: tuple[Field, ...] = ()
    statuses: Mapping[str, Name] = field(default_factory=dict)
    may_nest: bool = False  # an entity of one label may lie within one of another
    has_derived_attributes: bool = False  # they follow the document's values, so a person corrects those instead

    @property
    def all_attributes(self) -> dict[str, Field]:
        return {own.key: own for own in (NAME, *self.attributes)}

    @property
    def status(self) -> Field:
        return Field("status", str, Name("Status", "状态"), choices={**self.statuses, UNREAD: Name("Unread", "未读取")})

    def label_of(self, written: str) -> str:
        """The label that a file means, which may give its Chinese name."""
        return next((label for label, name in self.labels.items() if name.zh == written), written)

    def chinese_name(self, label: str) -> str:
        return self.labels[label].zh if label in self.labels else label
