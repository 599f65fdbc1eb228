"""The columns that a task's results add to a table."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from hanmed.core.document import Document
from hanmed.core.schema import Field, Name


class Column(NamedTuple):
    heading: Name
    cell: Callable[[Document, bool], str]  # given the document, and whether the table is Chinese


def listing(heading: Name, texts: Callable[[Document], Iterable[str]]) -> Column:
    """The distinct texts, joined by commas."""
    return Column(heading, lambda document, _: ",".join(dict.fromkeys(texts(document))))


def of_field(field: Field, values: Callable[[Document], Iterable[Any]], heading: Name | None = None) -> Column:
    """The distinct values, each as its field spells it."""

    def cell(document: Document, chinese: bool) -> str:
        return ",".join(
            dict.fromkeys(filter(None, (field.spelt(value, chinese=chinese) for value in values(document))))
        )

    return Column(heading or Name(field.key, field.name.zh), cell)


def of_attribute(field: Field) -> Column:
    return of_field(field, lambda document: (entity.attributes.get(field.key) for entity in document.entities))


def of_value(field: Field) -> Column:
    return of_field(field, lambda document: [document.values.get(field.key)])
