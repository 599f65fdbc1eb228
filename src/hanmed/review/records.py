"""A batch's records: the model's result for each, and the reviewer's correction of it."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.core.task import Totals
from hanmed.formats.values import encoded
from hanmed.review import summary
from hanmed.review.batches import Batch, MissingError
from hanmed.review.database import Database

Show = Literal["open", "flagged", "reviewed", "all"]
PAGE = 50
_SHOWN = {"open": "NOT reviewed", "flagged": "flagged AND NOT reviewed", "reviewed": "reviewed", "all": "1"}


class ConflictError(HanmedError):
    """The record has changed since the reviewer last saw it."""


@dataclass(frozen=True)
class Record:
    number: int
    flagged: bool
    reviewed: bool
    revision: int
    original: Document  # as the model gave it
    document: Document  # as it stands

    @property
    def corrected(self) -> bool:
        now, then = self.document, self.original
        return (now.entities, now.fields, now.status) != (then.entities, then.fields, then.status)


def _result_of(document: Document) -> str:
    """Whether it needs review has columns of its own."""
    return encoded({key: value for key, value in document.result().items() if key != "needs_review"}).decode()


def _record_of(row: sqlite3.Row) -> Record:
    source = json.loads(row["source"])
    flagged, reviewed = bool(row["flagged"]), bool(row["reviewed"])

    def document(stored: str) -> Document:
        result = Document(**source).with_result(json.loads(stored) | {"needs_review": flagged and not reviewed})
        return result if result.needs_review else replace(result, review_reasons=[])

    original = document(row["result"])
    current = document(row["correction"]) if row["correction"] else original
    return Record(row["number"], flagged, reviewed, row["revision"], original, current)


def add(db: sqlite3.Connection, batch: Batch, numbered: Sequence[tuple[int, Document]]) -> None:
    """A record that is already there stays as it is."""
    totals: Totals = Counter()
    for number, document in numbered:
        source = encoded({"id": document.id, "text": document.text, "meta": document.meta}).decode()
        row = batch.id, number, document.needs_review, source, _result_of(document)
        if db.execute(
            "INSERT OR IGNORE INTO records (batch, number, flagged, source, result) VALUES (?, ?, ?, ?, ?)", row
        ).rowcount:
            totals.update(batch.steps.totals(document))
    summary.add(db, batch.id, totals)


def _get(db: sqlite3.Connection, batch: int, number: int) -> Record:
    if not (row := db.execute("SELECT * FROM records WHERE batch = ? AND number = ?", (batch, number)).fetchone()):
        raise MissingError(f"Batch {batch} has no record {number}. It may have been deleted.")
    return _record_of(row)


def get(database: Database, batch: int, number: int) -> Record:
    with database.transaction() as db:
        return _get(db, batch, number)


def save(database: Database, batch: Batch, number: int, document: Document, *, reviewed: bool, revision: int) -> Record:
    """Only if the record is still at `revision`, so that no reviewer overwrites another unseen."""
    with database.transaction(writing=True) as db:
        before = _get(db, batch.id, number)
        if before.revision != revision:
            raise ConflictError("This record was changed in another window. Look at it again before you correct it.")
        db.execute(
            "UPDATE records SET correction = ?, reviewed = ?, revision = revision + 1 WHERE batch = ? AND number = ?",
            (_result_of(document), reviewed, batch.id, number),
        )
        change = batch.steps.totals(document)
        change.subtract(batch.steps.totals(before.document))
        summary.add(db, batch.id, change)
        return _get(db, batch.id, number)


def page(
    database: Database, batch: int, *, show: Show, search: str = "", past: int | None = None, backwards: bool = False
) -> tuple[list[Record], bool]:
    """The records that follow or precede record `past`, flagged ones first, and whether more lie beyond.

    A page starts at a record and not at an offset, so reviewing one page never shifts the next.
    """
    compare, direction = ("<", "DESC") if backwards else (">", "ASC")
    groups = [0, 1] if backwards else [1, 0]
    query = (
        f"SELECT * FROM records INDEXED BY queue WHERE batch = ? AND flagged = ? AND number {compare} ? "
        f"AND {_SHOWN[show]} AND (? = '' OR instr(lower(source), lower(?))) ORDER BY number {direction} LIMIT ?"
    )
    edge = 1 << 62 if backwards else 0
    needle = encoded(search).decode()[1:-1]  # as it stands within the stored JSON
    rows: list[Any] = []
    with database.transaction() as db:
        if past is not None:
            groups = groups[groups.index(_get(db, batch, past).flagged) :]
        for flagged in groups:
            start = past if past is not None and flagged == groups[0] else edge
            rows += db.execute(query, (batch, flagged, start, needle, needle, PAGE + 1 - len(rows))).fetchall()
    found = [_record_of(row) for row in rows[:PAGE]]
    return found[::-1] if backwards else found, len(rows) > PAGE


def in_order(database: Database, batch: int) -> Iterator[Record]:
    """A few at a time, so that a long download keeps nobody from saving."""
    last = 0
    while True:
        with database.transaction() as db:
            query = "SELECT * FROM records WHERE batch = ? AND number > ? ORDER BY number LIMIT 500"
            if not (rows := db.execute(query, (batch, last)).fetchall()):
                return
        yield from map(_record_of, rows)
        last = rows[-1]["number"]
