"""Reads a batch's files as its reviewer chose, and keeps a report on each: what was read, and what was not."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hanmed.core.document import Document
from hanmed.core.errors import HanmedError, TextColumnError
from hanmed.formats.reading import Source
from hanmed.formats.request import KEYS
from hanmed.formats.tables.sheet import Row, Sheet
from hanmed.formats.values import encoded, spelt
from hanmed.review import files
from hanmed.review.batches import Batch
from hanmed.review.database import Database
from hanmed.review.files import File

_MESSAGES = 100  # for each file
_ROWS, _COLUMNS, _CHARACTERS = 3, 200, 60  # of a sheet's preview


@dataclass
class FileReport:
    records: int = 0
    faults: int = 0
    messages: list[str] = field(default_factory=list)  # of its first faults
    notes: list[str] = field(default_factory=list)
    sheets: list[dict[str, Any]] = field(default_factory=list)


def _preview(sheet: Sheet) -> dict[str, Any]:
    body = [line.cells for line in sheet.top if sheet.is_body(line)][:_ROWS]
    width = max(_COLUMNS, max(sheet.text_columns, default=0) + 1)
    return {
        "name": sheet.name,
        "headings": sheet.headings[:width],
        "rows": [[spelt(cell)[:_CHARACTERS] for cell in cells[:width]] for cells in body],
        "columns": [sheet.headings[at] for at in sheet.text_columns],
        "is_unclear": sheet.is_unclear,
    }


class Reading:
    """The documents of some unpacked files, once."""

    def __init__(self, batch: Batch, unpacked: Sequence[File]) -> None:
        self._files = {file.path: file for file in unpacked}
        self.reports = {file.place: FileReport() for file in unpacked}
        self._unsaved = set(self.reports)
        choices = {file.path: batch.choices.get(str(file.place)) or {} for file in unpacked}
        self._source = Source(
            dict.fromkeys(file.top for file in unpacked),
            text_columns=batch.text_columns,
            on_error=self._fault,
            on_note=self._note,
            choices=choices,
            on_sheets=self._show,
        )
        self._choices = choices

    @property
    def expected(self) -> int:
        return self._source.expected()

    def _report(self) -> tuple[File, FileReport]:
        """Of the file that is being read. What is said of a hidden folder goes to its first file."""
        path = self._source.current
        assert path
        file = self._files.get(path) or next(own for own in self._files.values() if path in own.path.parents)
        self._unsaved.add(file.place)
        return file, self.reports[file.place]

    def _add(self, messages: list[str], message: str) -> None:
        if len(messages) < _MESSAGES:  # the user knows a file by its name alone
            messages.append(message.replace(str(self._source.current), self._report()[0].name))

    def _note(self, message: str) -> None:
        self._add(self._report()[1].notes, message)

    def _fault(self, error: HanmedError) -> None:
        report = self._report()[1]
        report.faults += 1
        self._add(report.messages, str(error))
        if isinstance(error, TextColumnError) and not report.sheets:
            report.sheets = [{"name": KEYS, "headings": error.headings, "rows": [], "columns": [], "is_unclear": True}]

    def _show(self, _: Path, book: Sequence[Sheet]) -> None:
        self._report()[1].sheets = [_preview(sheet) for sheet in book if sheet.top]

    def __iter__(self) -> Iterator[Document]:
        for document in self._source:
            file, report = self._report()
            report.records += 1
            if not report.sheets and (keys := self._choices[file.path].get(KEYS)):
                headings = [*keys, *document.meta]
                report.sheets = [{"name": KEYS, "headings": headings, "rows": [], "columns": keys, "is_unclear": False}]
            yield document

    def with_spots(self) -> Iterator[Document]:
        """With an origin that says where each stands, whatever else is read: its file, and its sheet and row."""
        for document in self:
            (file, report), row = self._report(), document.origin
            within = [row.sheet.name, row.line.at] if isinstance(row, Row) else [report.records]
            document.origin = json.dumps([file.place, *within])
            yield document

    def problems(self) -> dict[str, Any]:
        faulty = [file.name for file in self._files.values() if self.reports[file.place].faults]
        count = sum(report.faults for report in self.reports.values())
        return {"count": count, "files": faulty[:_MESSAGES]} if count else {}

    def save(self, db: sqlite3.Connection, batch: int) -> None:
        rows = [(batch, place, encoded(vars(self.reports[place])).decode()) for place in self._unsaved]
        db.executemany("INSERT OR REPLACE INTO file_reports VALUES (?, ?, ?)", rows)
        self._unsaved.clear()


def reports_of(database: Database, batch: int) -> list[tuple[str, FileReport | None]]:
    """Each file's name, with its report if it has been opened."""
    with database.transaction() as db:
        stored = dict(db.execute("SELECT place, report FROM file_reports WHERE batch = ?", (batch,)).fetchall())
        names = files.names_of(db, batch).values()
    return [(name, FileReport(**json.loads(stored[at])) if at in stored else None) for at, name in enumerate(names)]
