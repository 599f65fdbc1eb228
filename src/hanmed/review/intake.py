"""Extracts batches in the background, one at a time, and goes on with those that a stop cut short."""

import json
import sqlite3
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice

from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.extraction.model import Model
from hanmed.review import batches, files, patients, records
from hanmed.review.batches import Batch, State
from hanmed.review.database import Database
from hanmed.review.files import Choices
from hanmed.review.reading import Reading

_SECONDS_BETWEEN_SAVES = 0.3


class _ReadAnewError(Exception):
    """Its reviewer has chosen other columns meanwhile."""


class Intake:
    def __init__(self, database: Database, models: Mapping[str, Model]) -> None:
        self._database, self._models = database, models
        self._worker = ThreadPoolExecutor(1)
        self._stopping = threading.Event()

    def resume(self) -> None:
        for batch in reversed(batches.every(self._database)):
            if batch.state == "running":
                self.submit(batch.id)

    def submit(self, batch: int) -> None:
        self._worker.submit(self._run, batch)

    def stop(self) -> None:
        self._stopping.set()
        self._worker.shutdown(cancel_futures=True)

    def read_anew(self, batch: Batch, choices: Choices) -> None:
        """With other sheets or columns. Each review waits to come back to the record that has its text."""
        self._model_of(batch)
        with self._database.transaction(writing=True) as db:
            records.clear(db, batch.id)
            db.execute(
                "UPDATE batches SET state = 'running', problems = '{}', expected = 0, headings = '[]', "
                "patient_column = nullif(patient_column, ''), reading = reading + 1, choices = ? WHERE id = ?",
                (json.dumps(choices), batch.id),
            )
        self.submit(batch.id)

    def _model_of(self, batch: Batch) -> Model:
        model = self._models.get(batch.model)
        if not model or model.labels != batch.labels:
            raise HanmedError(f"This batch needs the model {batch.model}, which this server was not started with.")
        return model

    def _run(self, number: int) -> None:
        with suppress(batches.MissingError, _ReadAnewError):
            batch = batches.get(self._database, number)
            try:
                if batch.state == "running":
                    self._extract(batch)
            except Exception as error:  # a batch must never be left running with nobody at work on it
                known = isinstance(error, HanmedError | OSError | sqlite3.Error)
                cause = str(error) if known else f"Extraction failed with {type(error).__name__}."
                row = json.dumps({"count": 1, "messages": [cause]}), batch.id, batch.reading
                with self._database.transaction(writing=True) as db:
                    db.execute("UPDATE batches SET state = 'failed', problems = ? WHERE id = ? AND reading = ?", row)

    def _extract(self, batch: Batch) -> None:
        model = self._model_of(batch)
        with files.unpacked(self._database, batch.id, batch.choices) as unpacked:
            reading = Reading(batch, unpacked)
            count, due = batch.records, time.monotonic() + _SECONDS_BETWEEN_SAVES
            unsaved: list[tuple[int, Document]] = []
            results = model.pipe(islice(reading.with_spots(), batch.records, None))
            for count, document in enumerate(results, batch.records + 1):
                unsaved.append((count, document))
                if time.monotonic() > due:
                    self._save(batch, unsaved, "running", reading.expected, reading)
                    unsaved, due = [], time.monotonic() + _SECONDS_BETWEEN_SAVES
                    if self._stopping.is_set():
                        return
        self._save(batch, unsaved, "done" if count else "failed", count, reading)

    def _save(
        self, batch: Batch, numbered: Sequence[tuple[int, Document]], state: State, expected: int, reading: Reading
    ) -> None:
        with self._database.transaction(writing=True) as db:
            if batches.row_of(db, batch.id)["reading"] != batch.reading:
                raise _ReadAnewError
            patient_column = patients.note_columns(db, batch, [document for _, document in numbered])
            records.add(db, batch, numbered, patient_column)
            reading.save(db, batch.id)
            row = state, expected, json.dumps(reading.problems()), batch.id
            db.execute("UPDATE batches SET state = ?, expected = ?, problems = ? WHERE id = ?", row)
