"""The Arrow schema of results, which Parquet and Spark share."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from hanmed import tasks
from hanmed.core.document import REASON_FIELDS
from hanmed.core.schema import Field
from hanmed.core.task import Task

_TYPES = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    dict: pa.map_(pa.string(), pa.string()),
}


def _struct(fields: Iterable[Field]) -> Any:
    return pa.struct({field.key: _type_of(field) for field in fields})


def _type_of(field: Field) -> Any:
    one = _struct(field.kind) if isinstance(field.kind, tuple) else _TYPES[field.kind]
    return pa.list_(one) if field.many else one


def result_types(task: Task) -> dict[str, Any]:
    """The type of each result. It is the same for all the bundled tasks, so that their files can be read as one."""
    schemas = [own.schema for own in (*tasks.bundled(), task)]
    entity = {"start": pa.int32(), "end": pa.int32(), "label": pa.string(), "text": pa.string(), "score": pa.float64()}
    attributes = _struct(field for schema in schemas for field in schema.all_attributes.values())
    return {
        "entities": pa.list_(pa.struct({**entity, "attributes": attributes})),
        "fields": pa.map_(pa.string(), pa.list_(pa.string())),
        "status": pa.string(),
        "needs_review": pa.bool_(),
        "review_reasons": pa.list_(_struct(REASON_FIELDS)),
        **{field.key: _type_of(field) for schema in schemas for field in schema.values},
    }


def holds_entities(kind: Any) -> bool:
    """Whether a column has entities, whichever attributes they had in the release that wrote it."""
    if not (pa.types.is_list(kind) or pa.types.is_large_list(kind)) or not pa.types.is_struct(kind.value_type):
        return False
    return {"start", "end", "label", "text", "attributes"} <= {field.name for field in kind.value_type}
