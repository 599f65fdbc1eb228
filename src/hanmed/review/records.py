"""A batch's records: the model's result for each, and the reviewer's correction of it."""

import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.core.reasons import Reason
from hanmed.core.task import Totals
from hanmed.formats.values import encoded
from hanmed.review import batches, lookups
from hanmed.review.batches import Batch, MissingError
from hanmed.review.corrections import corrected
from hanmed.review.database import Database
from hanmed.review.edits import Edits, check

_REVIEW = "flagged, reviewed, revision, result, correction, edits"


class ConflictError(HanmedError):
    """The record has changed since the reviewer last saw it."""


@dataclass(frozen=True)
class Record:
    number: int
    flagged: bool
    reviewed: bool
    revision: int
    reasons: list[Reason]  # why it was flagged. Its documents have them only until it is accepted
    original: Document  # as the model gave it
    document: Document  # as it stands
    stored_edits: str | None

    @property
    def corrected(self) -> bool:
        now, then = self.document, self.original
        return (now.entities, now.values, now.status) != (then.entities, then.values, then.status)

    def edits(self, batch: Batch) -> Edits:
        if self.stored_edits:
            return Edits.model_validate(json.loads(self.stored_edits))
        return corrected(self.original, batch.steps, Edits())[1]


def result_of(document: Document) -> str:
    """Whether it needs review has columns of its own."""
    return encoded({key: value for key, value in document.result().items() if key != "needs_review"}).decode()


def record_of(row: sqlite3.Row) -> Record:
    source = Document(**json.loads(row["source"]))
    flagged, reviewed = bool(row["flagged"]), bool(row["reviewed"])
    original = source.with_result(json.loads(row["result"]))
    current = source.with_result(json.loads(row["correction"])) if row["correction"] else original
    reasons, is_open = original.review_reasons, flagged and not reviewed
    for document in (original, current):
        document.needs_review, document.review_reasons = is_open, reasons if is_open else []
    return Record(row["number"], flagged, reviewed, row["revision"], reasons, original, current, row["edits"])


def _digest(document: Document, spot: str | None) -> str:
    """The same for the same text in the same spot of the same file. Review format 1 kept no spots, but only ids."""
    return hashlib.sha256(encoded([document.text, spot or {"id": document.id}])).hexdigest()


def _get(db: sqlite3.Connection, batch: int, number: int) -> Record:
    if not (row := db.execute("SELECT * FROM records WHERE batch = ? AND number = ?", (batch, number)).fetchone()):
        raise MissingError(f"Batch {batch} has no record {number}. It may have been deleted.")
    return record_of(row)


def _take_back(db: sqlite3.Connection, batch: int, number: int, document: Document) -> Record | None:
    """Gives a record that was read anew the review that it had."""
    query = f"SELECT rowid, {_REVIEW} FROM set_aside WHERE batch = ? AND digest IN (?, ?)"
    if not (row := db.execute(query, (batch, _digest(document, document.origin), _digest(document, None))).fetchone()):
        return None
    db.execute("DELETE FROM set_aside WHERE rowid = ?", row[:1])
    update = f"UPDATE records SET ({_REVIEW}) = (?, ?, ?, ?, ?, ?) WHERE batch = ? AND number = ?"
    db.execute(update, (*row[1:], batch, number))
    return _get(db, batch, number)


def add(db: sqlite3.Connection, batch: Batch, numbered: Sequence[tuple[int, Document]], patient_column: str) -> None:
    """Each document's origin is its spot. A record that is already there stays as it is."""
    totals: Totals = Counter()
    insert = "INSERT OR IGNORE INTO records (batch, number, flagged, source, result, spot) VALUES (?, ?, ?, ?, ?, ?)"
    for number, document in numbered:
        source = encoded({"id": document.id, "text": document.text, "meta": document.meta}).decode()
        row = batch.id, number, document.needs_review, source, result_of(document), document.origin
        if not db.execute(insert, row).rowcount:
            continue
        if batch.set_aside and (earlier := _take_back(db, batch.id, number, document)):
            document = replace(earlier.document, review_reasons=earlier.reasons)
        own = lookups.totals_of(document, document.review_reasons, batch.steps)
        lookups.add(db, batch.id, number, document, own, lookups.patient_of(document.meta, patient_column))
        totals.update(own)
    lookups.count(db, batch.id, totals)


def clear(db: sqlite3.Connection, batch: int) -> None:
    """Removes every record, and sets aside the reviews."""
    for row in db.execute(
        f"SELECT source, spot, {_REVIEW} FROM records WHERE batch = ? AND revision ORDER BY number", (batch,)
    ):
        digest = _digest(Document(**json.loads(row["source"])), row["spot"])
        db.execute(
            f"INSERT INTO set_aside (batch, digest, {_REVIEW}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (batch, digest, *row[2:]),
        )
    for table in ("records", "lookups", "totals"):
        db.execute(f"DELETE FROM {table} WHERE batch = ?", (batch,))


def get(database: Database, batch: int, number: int) -> Record:
    with database.transaction() as db:
        return _get(db, batch, number)


def save(
    database: Database, batch: Batch, number: int, edits: Edits, *, reviewed: bool, reading: int, revision: int
) -> Record:
    """Only if the record is still at that reading and revision, so that no reviewer overwrites another unseen."""
    with database.transaction(writing=True) as db:
        conflict = ConflictError("This record was changed in another window. Look at it again before you correct it.")
        if batches.row_of(db, batch.id)["reading"] != reading:
            raise conflict
        before = _get(db, batch.id, number)
        document, known = before.document, before.edits(batch)
        if before.revision != revision:
            if (before.revision, before.reviewed, before.stored_edits) == (revision + 1, reviewed, edits.stored()):
                return before  # the page has sent it again, since the answer was lost
            raise conflict
        if edits != known:  # otherwise accepting would store what she has not seen, after a change of release
            check(edits, known, batch.steps.schema, batch.labels)
            document, edits = corrected(before.original, batch.steps, edits)
        db.execute(
            "UPDATE records SET correction = ?, edits = ?, reviewed = ?, revision = revision + 1 "
            "WHERE batch = ? AND number = ?",
            (result_of(document), edits.stored(), reviewed, batch.id, number),
        )
        lookups.change(db, batch.id, number, lookups.totals_of(document, before.reasons, batch.steps))
        return _get(db, batch.id, number)


def in_order(database: Database, batch: int, patient: str | None = None) -> Iterator[Record]:
    """All, or one patient's. A few at a time, so that a long download keeps nobody from saving."""
    values: dict[str, Any] = {"batch": batch, "last": 0, "patient": patient}
    own = "AND number IN (SELECT number FROM lookups WHERE batch = :batch AND patient = :patient)" if patient else ""
    query = f"SELECT * FROM records WHERE batch = :batch AND number > :last {own} ORDER BY number LIMIT 500"
    while True:
        with database.transaction() as db:
            if not (rows := db.execute(query, values).fetchall()):
                return
        yield from map(record_of, rows)
        values["last"] = rows[-1]["number"]
