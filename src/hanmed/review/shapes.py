"""A schema in other forms: pydantic models, to check corrections and describe HTTP, and JSON for the page."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, create_model

from hanmed.core.schema import Field
from hanmed.core.task import Task

_STRICT = ConfigDict(extra="forbid", allow_inf_nan=False, protected_namespaces=())


def _annotation(field: Field) -> Any:
    one: Any = shape(field.key.title(), field.kind) if isinstance(field.kind, tuple) else field.kind
    if field.choices:
        one = Literal[tuple(field.choices)]
    return (list[one] if field.many else one) | None


def shape(name: str, fields: Iterable[Field], base: type[BaseModel] | None = None) -> type[BaseModel]:
    """A model in which each of the fields may be null or absent."""
    definitions: dict[str, Any] = {field.key: (_annotation(field), None) for field in fields}
    return (
        create_model(name, __base__=base, **definitions)
        if base
        else create_model(name, __config__=_STRICT, **definitions)
    )


def _field_for_the_page(field: Field) -> dict[str, Any]:
    kind = list(map(_field_for_the_page, field.kind)) if isinstance(field.kind, tuple) else field.kind.__name__
    return vars(field) | {"kind": kind, "codes": field.codes and list(field.codes().items())}


def for_the_page(task: Task) -> dict[str, Any]:
    """Each name in it is a pair: English, then Chinese."""
    schema = task.schema
    return vars(schema) | {
        "organ_chart": task.organ_chart,
        "has_patients": bool(task.patient_sheet),
        "attributes": list(map(_field_for_the_page, schema.all_attributes.values())),
        "values": list(map(_field_for_the_page, schema.values)),
        "status": _field_for_the_page(schema.status),
    }
