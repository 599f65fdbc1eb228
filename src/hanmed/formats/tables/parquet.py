"""Parquet. This needs the `parquet` extra."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import date, datetime, time, timedelta
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from hanmed import tasks
from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.formats import records
from hanmed.formats.arrow import holds_entities, result_types
from hanmed.formats.order import Order
from hanmed.formats.request import Records, Request
from hanmed.formats.tables import rows
from hanmed.formats.tables.flat import FlatTable
from hanmed.formats.tables.sheet import Sheet, numbered, unique_names
from hanmed.formats.tables.times import Nanoseconds, values_of
from hanmed.formats.values import cell_text, encodable, spelt

_TYPES = {
    frozenset([bool]): pa.bool_(),
    frozenset([int]): pa.int64(),
    frozenset([float]): pa.float64(),
    frozenset([int, float]): pa.float64(),
    frozenset([date]): pa.date32(),
    frozenset([datetime]): pa.timestamp("us"),
    frozenset([time]): pa.time64("us"),
    frozenset([timedelta]): pa.duration("us"),
}
_BATCH = 2048


def _each_row(source: pq.ParquetFile, path: Path) -> Iterator[list[Any]]:
    try:
        for batch in source.iter_batches(_BATCH, use_threads=False):
            columns = map(values_of, batch.columns)
            yield from map(list, zip(*columns, strict=True))
    except (OSError, ValueError, pa.ArrowException):
        raise HanmedError(f"{path}: damaged part of the way through. Export it again.") from None


def _result_of(record: dict[str, Any]) -> dict[str, Any]:
    """A fixed schema gives each entity every attribute: take off those that it never had."""
    for entity in record["entities"] or []:
        entity["attributes"] = {key: value for key, value in entity["attributes"].items() if value is not None}
    return record


def read(request: Request) -> Records:
    try:
        source = pq.ParquetFile(request.path, pre_buffer=False, buffer_size=1 << 20)
    except (OSError, pa.ArrowException):
        raise HanmedError(f"{request.path}: damaged, or not a Parquet file.") from None
    request.expect(source.metadata.num_rows)
    schema, cells = source.schema_arrow, _each_row(source, request.path)
    types = dict(zip(schema.names, schema.types, strict=True))
    if "entities" in types and holds_entities(types["entities"]) and ("text" in types or request.text_columns):
        return records.documents_of((_result_of(dict(zip(schema.names, row, strict=True))) for row in cells), request)
    body = (["" if cell is None else cell for cell in row] for row in cells)
    sheet = Sheet("results", numbered(chain([schema.names], body)))
    sheet.header, sheet.types = sheet.top[0], types
    return rows.documents([sheet], request)


def _as_text(value: Any) -> str | None:
    if isinstance(value, list | dict):
        return cell_text(value)
    return None if value is None else encodable(spelt(value))


def _as_stored(value: Any) -> Any:
    return value.ticks if isinstance(value, Nanoseconds) else value


def write(documents: Iterable[Document], order: Order) -> None:
    declared = {key for task in (*tasks.bundled(), order.task) for key in task.schema.all_attributes}

    def checked(document: Document) -> Document:
        """A struct has no place for an attribute that no schema declares, and Arrow would drop it without a word."""
        undeclared = {key for entity in document.entities for key in entity.attributes} - declared
        if undeclared and order.of_results:
            raise HanmedError(f"The task's schema lacks its attribute {min(undeclared)}, so Parquet cannot hold it.")
        order.losses.add("records lost attributes that Parquet's schema lacks", bool(undeclared))
        return document

    with closing(FlatTable(order.path.parent, map(checked, documents))) as table:
        _write(table, order.path, result_types(order.task))


def _write(table: FlatTable, path: Path, results: dict[str, Any]) -> None:
    """The user's columns, in their own types where each has just one, and then the results."""
    names = table.headings
    types = [
        table.types.get(name) or _TYPES.get(frozenset(table.kinds.get(name, ())) - {type(None)}, pa.string())
        for name in names
    ]
    names += unique_names(results, names)
    schema = pa.schema(zip(names, [*types, *results.values()], strict=True))
    remaining = iter(table)
    with pq.ParquetWriter(path, schema) as writer:
        while batch := list(islice(remaining, _BATCH)):
            own = zip(*(cells for cells, _ in batch), strict=True)
            columns = [
                list(map(_as_text if kind == pa.string() else _as_stored, c))
                for c, kind in zip(own, types, strict=True)
            ]
            found = [document.to_dict() for _, document in batch]
            columns += [[result.get(name) for result in found] for name in results]
            try:
                writer.write_batch(pa.record_batch(columns, schema=schema))
            except (OverflowError, UnicodeError, pa.ArrowInvalid, pa.ArrowTypeError):
                raise HanmedError("A column has values that no Parquet type can hold. Write .jsonl instead.") from None
