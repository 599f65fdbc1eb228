"""Batches: the files that were dropped together, and how far their review is."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO, Any, Literal

from hanmed import tasks
from hanmed.core.errors import HanmedError
from hanmed.core.task import Task
from hanmed.extraction.model import Model
from hanmed.formats.values import encodable
from hanmed.review import files
from hanmed.review.database import Database

State = Literal["running", "done", "failed"]


class MissingError(HanmedError):
    """No such batch or record."""


@dataclass(frozen=True)
class Batch:
    id: int
    name: str
    created: str
    model: str
    task: str | None
    labels: list[str]
    text_columns: list[str]  # for all its files. Only a batch of review format 1 has any
    state: State
    expected: int
    problems: dict[str, Any]  # their `count`, the `files` that have any, and the `messages` that are of no one file
    reading: int  # how often it has been read anew, which gives its records other numbers
    choices: files.Choices
    headings: list[str]  # of its records' other columns
    patient_column: str | None  # None until it is guessed, and empty if there is none
    date_column: str | None
    records: int
    flagged: int  # and not yet reviewed
    reviewed: int
    set_aside: int

    @property
    def steps(self) -> Task:
        return tasks.named(self.task)


def create(database: Database, name: str, model: Model, sent: Sequence[tuple[str, IO[bytes]]]) -> int:
    names = files.safe_names([own for own, _ in sent])
    tops = list(dict.fromkeys(own.partition("/")[0] for own in names))
    title = tops[0] + (f" +{len(tops) - 1}" if len(tops) > 1 else "")
    row = title, datetime.now(UTC).isoformat(timespec="seconds"), name, model.task.name, json.dumps(model.labels)
    with database.transaction(writing=True) as db:
        batch = db.execute(
            "INSERT INTO batches (name, created, model, task, labels, text_columns, state) "
            "VALUES (?, ?, ?, ?, ?, '[]', 'running')",
            row,
        ).lastrowid
        assert batch
        for own, (_, stream) in zip(names, sent, strict=True):
            files.store(db, batch, own, stream)
    return batch


def _batch_of(db: sqlite3.Connection, row: sqlite3.Row) -> Batch:
    counts = db.execute(
        "SELECT count(*) AS records, count(nullif(flagged AND NOT reviewed, 0)) AS flagged, "
        "count(nullif(reviewed, 0)) AS reviewed, (SELECT count(*) FROM set_aside WHERE batch = :id) AS set_aside "
        "FROM records WHERE batch = :id",
        {"id": row["id"]},
    ).fetchone()
    parsed = {key: json.loads(row[key]) for key in ("labels", "text_columns", "problems", "choices", "headings")}
    return Batch(**dict(row) | parsed | dict(counts))


def every(database: Database) -> list[Batch]:
    with database.transaction() as db:
        return [_batch_of(db, row) for row in db.execute("SELECT * FROM batches ORDER BY id DESC").fetchall()]


def row_of(db: sqlite3.Connection, batch: int) -> sqlite3.Row:
    if not (row := db.execute("SELECT * FROM batches WHERE id = ?", (batch,)).fetchone()):
        raise MissingError(f"There is no batch {batch}. It may have been deleted.")
    assert isinstance(row, sqlite3.Row)
    return row


def get(database: Database, batch: int) -> Batch:
    with database.transaction() as db:
        return _batch_of(db, row_of(db, batch))


def rename(database: Database, batch: int, name: str) -> None:
    with database.transaction(writing=True) as db:
        db.execute("UPDATE batches SET name = ? WHERE id = ?", (encodable(name), batch))


def retry(database: Database, batch: int) -> None:
    """Mark it to go on from where it failed."""
    with database.transaction(writing=True) as db:
        db.execute("UPDATE batches SET state = 'running', problems = '{}' WHERE id = ? AND state = 'failed'", (batch,))


def delete(database: Database, batch: int) -> None:
    with database.transaction(writing=True) as db:
        db.execute("DELETE FROM batches WHERE id = ?", (batch,))
    files.remove_scratch(database, batch)
