"""Batches, and the files that they came from."""

import json
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import IO, Any, Literal

from hanmed import tasks
from hanmed.core.errors import HanmedError
from hanmed.core.task import Task
from hanmed.extraction.model import Model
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
    text_columns: list[str]
    state: State
    expected: int
    problems: dict[str, Any]  # their `count`, the first `messages`, and `headings` if the text column is unclear
    records: int
    flagged: int  # and not yet reviewed
    reviewed: int

    @property
    def steps(self) -> Task:
        return tasks.named(self.task)


def _file_name(sent: str) -> str:
    """A name that can be written on any system, and that stays within its folder."""
    name = PurePosixPath(sent.replace("\\", "/")).name.encode("utf-8", "replace").decode()
    safe = PurePosixPath(
        re.sub(r'[\x00-\x1f<>:"|?*]|^\.|(?i:^(?=(?:con|prn|aux|nul|com\d|lpt\d)\b))', "_", name) or "_"
    )
    return safe.stem[:60] + safe.suffix[:10]


def create(database: Database, name: str, model: Model, files: Sequence[tuple[str, IO[bytes]]]) -> int:
    names = [_file_name(sent) for sent, _ in files]
    title = names[0] + f" +{len(names) - 1}" * (len(names) > 1)
    row = title, datetime.now(UTC).isoformat(timespec="seconds"), name, model.task.name, json.dumps(model.labels)
    with database.transaction(writing=True) as db:
        batch = db.execute(
            "INSERT INTO batches (name, created, model, task, labels, text_columns, state) "
            "VALUES (?, ?, ?, ?, ?, '[]', 'running')",
            row,
        ).lastrowid
        for file_name, (_, stream) in zip(names, files, strict=True):
            size = stream.seek(0, 2)
            stream.seek(0)
            added = db.execute("INSERT INTO files VALUES (?, ?, zeroblob(?))", (batch, file_name, size))
            with db.blobopen("files", "content", added.lastrowid or 0) as blob:
                shutil.copyfileobj(stream, blob)
    assert batch
    return batch


def _batch_of(db: sqlite3.Connection, row: sqlite3.Row) -> Batch:
    counts = db.execute(
        "SELECT count(*) AS records, count(nullif(flagged AND NOT reviewed, 0)) AS flagged, "
        "count(nullif(reviewed, 0)) AS reviewed FROM records WHERE batch = ?",
        (row["id"],),
    ).fetchone()
    parsed = {key: json.loads(row[key]) for key in ("labels", "text_columns", "problems")}
    return Batch(**dict(row) | parsed | dict(counts))


def every(database: Database) -> list[Batch]:
    with database.transaction() as db:
        return [_batch_of(db, row) for row in db.execute("SELECT * FROM batches ORDER BY id DESC").fetchall()]


def get(database: Database, batch: int) -> Batch:
    with database.transaction() as db:
        if not (row := db.execute("SELECT * FROM batches WHERE id = ?", (batch,)).fetchone()):
            raise MissingError(f"There is no batch {batch}. It may have been deleted.")
        return _batch_of(db, row)


def restart(database: Database, batch: Batch, text_columns: Sequence[str]) -> None:
    """Mark it to be read again. Once it has records, its text columns are fixed."""
    columns = batch.text_columns if batch.records else list(text_columns)
    with database.transaction(writing=True) as db:
        db.execute(
            "UPDATE batches SET state = 'running', problems = '{}', text_columns = ? WHERE id = ? AND state = 'failed'",
            (json.dumps(columns), batch.id),
        )


def delete(database: Database, batch: int) -> None:
    with database.transaction(writing=True) as db:
        db.execute("DELETE FROM batches WHERE id = ?", (batch,))
    for left in database.folder.glob(f"scratch-{batch}-*"):
        shutil.rmtree(left, ignore_errors=True)


def scratch(database: Database, batch: int) -> tempfile.TemporaryDirectory[str]:
    """A private folder for the batch's files. If a kill leaves it behind, it goes when the batch does."""
    return tempfile.TemporaryDirectory(prefix=f"scratch-{batch}-", dir=database.folder, ignore_cleanup_errors=True)


@contextmanager
def unpacked(database: Database, batch: int) -> Iterator[list[Path]]:
    """Its files, each under its own name in a folder of its own, for as long as the block lasts."""
    with scratch(database, batch) as folder:
        paths = []
        with database.transaction() as db:
            for number, name in db.execute("SELECT rowid, name FROM files WHERE batch = ? ORDER BY rowid", (batch,)):
                paths.append(Path(folder, str(number), _file_name(name)))
                paths[-1].parent.mkdir()
                with db.blobopen("files", "content", number, readonly=True) as blob, paths[-1].open("wb") as stream:
                    shutil.copyfileobj(blob, stream)
        yield paths
