"""Package inserts."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from hanmed.context.fields import ROLE
from hanmed.context.reading import Reading
from hanmed.context.task import NEGATED_COLUMN, TaskInContext
from hanmed.core.columns import Column, listing
from hanmed.core.document import Document
from hanmed.core.schema import Name
from hanmed.core.spans import Span
from hanmed.core.task import Description
from hanmed.tasks.insert import graph
from hanmed.tasks.insert.schema import SCHEMA

# The labels that have a role, with the kind of entity that the cues take them for.
_KINDS = {
    **dict.fromkeys(["DISEASE", "DISEASE_GROUP", "SYMPTOM", "SYNDROME"], "condition"),
    **dict.fromkeys(["FOOD", "FOOD_GROUP"], "food"),
    "PERSON_GROUP": "person",
}


def _with_role(role: str, document: Document) -> Iterator[str]:
    return (e.value for e in document.entities if e.attributes.get("role") == role and not e.attributes.get("negated"))


class Insert(TaskInContext):
    exports = {"graph": graph.tables}  # noqa: RUF012

    def describe(self, spans: list[Span], reading: Reading) -> Description:
        if not spans:
            return Description([])
        kinds = [_KINDS.get(span.label) for span in spans]
        attributes: list[dict[str, Any]] = [{"negated": own.negated} for own in reading.assertions(spans)]
        for own, kind, role in zip(attributes, kinds, reading.roles(spans, kinds), strict=True):
            if kind:
                own["role"] = role
        return Description(attributes)

    def columns(self) -> list[Column]:
        by_role = (listing(Name(role, name.zh), partial(_with_role, role)) for role, name in ROLE.choices.items())
        return [*by_role, NEGATED_COLUMN]


TASK = Insert("tcm", SCHEMA, Path(__file__).with_name("lexicon.toml"))
