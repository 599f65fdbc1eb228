"""Extracts batches in the background, one at a time, and goes on with those that a stop cut short."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from hanmed.core.document import Document
from hanmed.core.errors import HanmedError, TextColumnError
from hanmed.extraction.model import Model
from hanmed.formats.reading import Source
from hanmed.review import batches, records
from hanmed.review.batches import Batch, State
from hanmed.review.database import Database

_SECONDS_BETWEEN_SAVES = 0.3
_MESSAGES = 100


class _Problems:
    def __init__(self) -> None:
        self.stored: dict[str, Any] = {}
        self.paths: list[Path] = []

    def _without_folders(self, message: str) -> str:
        for path in self.paths:  # the user knows a file by its name alone
            message = message.replace(f"{path.parent}{os.sep}", "")
        return message

    def note(self, message: str) -> None:
        if len(notes := self.stored.setdefault("notes", [])) < _MESSAGES:
            notes.append(self._without_folders(message))

    def __call__(self, error: Exception) -> None:
        self.stored["count"] = self.stored.get("count", 0) + 1
        if len(messages := self.stored.setdefault("messages", [])) < _MESSAGES:
            messages.append(self._without_folders(str(error)))
        if isinstance(error, TextColumnError):
            self.stored.setdefault("headings", error.headings)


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

    def _run(self, number: int) -> None:
        problems = _Problems()
        with suppress(batches.MissingError):  # it was deleted meanwhile
            batch = batches.get(self._database, number)
            try:
                if batch.state == "running":
                    self._extract(batch, problems)
            except Exception as error:  # a batch must never be left running with nobody at work on it
                known = isinstance(error, HanmedError | OSError | sqlite3.Error)
                problems(error if known else HanmedError(f"Extraction failed with {type(error).__name__}."))
                self._save(batch, [], "failed", batch.expected, problems)

    def _extract(self, batch: Batch, problems: _Problems) -> None:
        model = self._models.get(batch.model)
        if not model or model.labels != batch.labels:
            raise HanmedError(f"This batch needs the model {batch.model}. Start hanmed serve with it, and try again.")
        with batches.unpacked(self._database, batch.id) as problems.paths:
            source = Source(problems.paths, text_columns=batch.text_columns, on_error=problems, on_note=problems.note)
            count, due = batch.records, time.monotonic() + _SECONDS_BETWEEN_SAVES
            unsaved: list[tuple[int, Document]] = []
            for count, document in enumerate(model.pipe(islice(source, batch.records, None)), batch.records + 1):
                unsaved.append((count, document))
                if time.monotonic() > due:
                    self._save(batch, unsaved, "running", source.expected(), problems)
                    unsaved, due = [], time.monotonic() + _SECONDS_BETWEEN_SAVES
                    if self._stopping.is_set():
                        return
        self._save(batch, unsaved, "done" if count else "failed", count, problems)

    def _save(
        self, batch: Batch, numbered: list[tuple[int, Document]], state: State, expected: int, problems: _Problems
    ) -> None:
        with self._database.transaction(writing=True) as db:
            records.add(db, batch, numbered)
            row = state, expected, json.dumps(problems.stored), batch.id
            db.execute("UPDATE batches SET state = ?, expected = ?, problems = ? WHERE id = ?", row)
