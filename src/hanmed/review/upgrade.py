"""Gives the records of review format 1 what format 2 keeps beside them. A stop at any point loses nothing."""

import re
import sqlite3
from dataclasses import replace
from itertools import cycle

from hanmed.core.document import Document
from hanmed.core.schema import NOTHING_FOUND
from hanmed.core.task import Task
from hanmed.review import batches, lookups, patients, records
from hanmed.review.batches import Batch
from hanmed.review.corrections import corrected, edits_behind
from hanmed.review.database import Database
from hanmed.review.edits import Edits
from hanmed.review.records import Record

_NEXT = (
    "SELECT * FROM records WHERE batch = :batch "
    "AND number > (SELECT coalesce(max(number), 0) FROM lookups WHERE batch = :batch) ORDER BY number LIMIT 500"
)


def _mend(stored: Document, rebuilt: Document, task: Task) -> None:
    """A code that was set by hand emptied the codes that depend on it, and could itself be any text."""
    for field in (field for field in task.schema.values if field.many and isinstance(field.kind, tuple)):
        assert isinstance(field.kind, tuple)
        for own, other in zip(stored.values[field.key], cycle(rebuilt.values[field.key])):
            for part in (part for part in field.kind if part.is_required):
                if own[part.key] is None or not re.fullmatch(part.pattern or "(?s).*", own[part.key]):
                    own[part.key] = other[part.key]


def _with_values(document: Document, original: Document, task: Task) -> tuple[Document, str]:
    """The document with the values that its release did not have, such as cards, and the edits that give it."""
    edits = edits_behind(document, original, task)
    rebuilt = corrected(original, task, edits)[0]
    document = replace(document, values=rebuilt.values | document.values)
    _mend(document, original if edits.status == NOTHING_FOUND and original.values else rebuilt, task)
    edits.amendments = corrected(document, task, Edits())[1].amendments
    return document, edits.stored()


def _upgrade(db: sqlite3.Connection, batch: Batch, record: Record, patient_column: str) -> None:
    task, original, document, edits = batch.steps, record.original, record.document, None
    if any(field.key not in original.values for field in task.schema.values):
        original = _with_values(original, original, task)[0]
    if record.corrected:
        document, edits = _with_values(document, original, task)
    else:
        document = original
    stored = (records.result_of(replace(own, review_reasons=record.reasons)) for own in (original, document))
    db.execute(
        "UPDATE records SET result = ?, correction = iif(correction IS NULL, NULL, ?), edits = ? "
        "WHERE batch = ? AND number = ?",
        (*stored, edits, batch.id, record.number),
    )
    totals = lookups.totals_of(document, record.reasons, task)
    lookups.add(db, batch.id, record.number, document, totals, lookups.patient_of(document.meta, patient_column))
    lookups.count(db, batch.id, totals)


def upgrade(database: Database) -> None:
    for batch in batches.every(database):
        found = True
        while found:
            with database.transaction(writing=True) as db:
                own = [records.record_of(row) for row in db.execute(_NEXT, {"batch": batch.id})]
                patient_column = patients.note_columns(db, batch, [record.document for record in own])
                for record in own:
                    _upgrade(db, batch, record, patient_column)
                found = bool(own)
