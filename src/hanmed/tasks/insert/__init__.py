"""Package inserts."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from hanmed.context.fields import ROLE
from hanmed.context.negation import negated
from hanmed.context.roles import HAVE_A_ROLE, roles
from hanmed.context.task import NEGATED_COLUMN, TaskInContext
from hanmed.core.columns import Column, listing
from hanmed.core.document import Document
from hanmed.core.schema import Name
from hanmed.core.spans import Span
from hanmed.core.task import Description
from hanmed.tasks.insert import graph
from hanmed.tasks.insert.schema import SCHEMA


def _with_role(role: str, document: Document) -> Iterator[str]:
    return (e.value for e in document.entities if e.attributes.get("role") == role and not e.attributes.get("negated"))


class Insert(TaskInContext):
    exports = {"graph": graph.tables}  # noqa: RUF012

    def describe(self, spans: list[Span], reading: str) -> Description:
        attributes: list[dict[str, Any]] = [{"negated": flag} for flag in negated(spans, reading)] if spans else []
        if any(span.label in HAVE_A_ROLE for span in spans):
            for span, own, role in zip(spans, attributes, roles(spans, reading), strict=True):
                if span.label in HAVE_A_ROLE:
                    own["role"] = role
        return Description(attributes)

    def columns(self) -> list[Column]:
        by_role = (listing(Name(role, name.zh), partial(_with_role, role)) for role, name in ROLE.choices.items())
        return [*by_role, NEGATED_COLUMN]


TASK = Insert("tcm", SCHEMA, Path(__file__).with_name("lexicon.toml"))
