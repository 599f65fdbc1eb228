"""Writes a batch out: the user's own table with the corrections, the patients' sheet, or training data."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from hanmed.core.columns import of_value
from hanmed.core.document import Document, fields_of
from hanmed.core.errors import HanmedError
from hanmed.core.reasons import INCOMPLETE, UNREAD, Reason
from hanmed.core.schema import Field, Name
from hanmed.formats.writing import Output
from hanmed.review import batches, files, lookups, messages, records
from hanmed.review.batches import Batch
from hanmed.review.database import Database
from hanmed.review.patients import BatchPatients
from hanmed.review.reading import Reading, reports_of
from hanmed.review.records import Record

REVIEW = Field(
    "review",
    str,
    Name("review", "复核状态"),
    choices={
        "unreviewed": Name("Unreviewed", "未复核"),
        "changed": Name("Changed, not yet accepted", "已修改，未确认"),
        "accepted": Name("Accepted", "已确认"),
        "corrected": Name("Corrected", "已修改并确认"),
    },
)
_SKIPPED = Reason("not_read", "This file was skipped.", "已跳过此文件。")


def _with_review(record: Record) -> Document:
    states = ("accepted", "corrected") if record.reviewed else ("unreviewed", "changed")
    return replace(record.document, values=record.document.values | {REVIEW.key: states[record.corrected]})


def _unread(source: Document, reasons: list[Reason]) -> Document:
    return replace(source, status=UNREAD, needs_review=True, review_reasons=reasons, values={REVIEW.key: "unreviewed"})


def _in_their_rows(database: Database, batch: Batch, reading: Reading) -> Iterator[Document]:
    """The batch's documents, each with its place in the files, which are read again for that.

    A later release may read the files differently. Then a row gets only the result of its own text, or else is
    unread, and a result without a row stands apart.
    """
    stored = Counter(
        (record.document.id, hash(record.document.text)) for record in records.in_order(database, batch.id)
    )
    remaining = map(_with_review, records.in_order(database, batch.id))
    for source in reading:
        if not stored[source.id, hash(source.text)]:
            yield _unread(source, [INCOMPLETE])
            continue
        for document in remaining:
            stored[document.id, hash(document.text)] -= 1
            if (document.id, document.text) == (source.id, source.text):
                yield replace(document, origin=source.origin, meta=source.meta)
                break
            yield document
    yield from remaining


def _unread_files(database: Database, batch: Batch, reading: Reading) -> Iterator[Document]:
    """A record for each file that was not read, or not whole."""
    for place, (name, _) in enumerate(reports_of(database, batch.id)):
        report = reading.reports.get(place)
        reasons = [Reason(_SKIPPED.code, *messages.said(own)) for own in report.messages] if report else [_SKIPPED]
        if reasons:
            yield _unread(Document("", id=name), reasons)


def _refuse_unfinished(database: Database, batch: Batch) -> None:
    now = batches.get(database, batch.id)
    if now.state != "done" or now.reading != batch.reading:
        raise HanmedError("This batch has not been read to its end, so its table would lack rows.")


class _PatientSheet:
    """With a last column that says how far each patient's reports are reviewed."""

    def __init__(self, batch: Batch, *, chinese: bool) -> None:
        self._patients = BatchPatients(batch, chinese=chinese)
        self._column, self._chinese = batch.patient_column, chinese
        self._states: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, document: Document) -> Document:
        if patient := lookups.patient_of(document.meta, self._column):
            self._states[patient][document.values[REVIEW.key]] += 1
        return self._patients.add(document)

    def _rows(self, rows: Iterator[list[Any]]) -> Iterator[list[Any]]:
        yield [*next(rows), REVIEW.name.in_language(chinese=self._chinese)]
        for row in rows:
            states = self._states[row[0]].items()
            yield [*row, "; ".join(f"{REVIEW.spelt(state, chinese=self._chinese)} {n}" for state, n in states)]

    def table(self) -> tuple[str, Iterable[list[Any]]]:
        name, rows = self._patients.table()
        return name, self._rows(rows)


def write_results(database: Database, batch: Batch, path: Path, *, chinese: bool) -> None:
    _refuse_unfinished(database, batch)
    output = Output(path, [])
    sheet = _PatientSheet(batch, chinese=chinese) if batch.patient_column and output.format.holds_summary else None
    with files.unpacked(database, batch.id, batch.choices) as unpacked:
        reading = Reading(batch, unpacked)

        def documents() -> Iterator[Document]:
            rows = _in_their_rows(database, batch, reading)
            yield from map(sheet.add, rows) if sheet else rows
            yield from _unread_files(database, batch, reading)
            _refuse_unfinished(database, batch)  # it may have been deleted or read anew meanwhile

        summary, columns = sheet.table if sheet else None, [of_value(REVIEW)]
        output.write(documents(), batch.labels, batch.steps, summary=summary, chinese=chinese, more_columns=columns)


def write_patients(database: Database, batch: Batch, path: Path, *, chinese: bool) -> None:
    sheet = _PatientSheet(batch, chinese=chinese)
    for record in records.in_order(database, batch.id):
        sheet.add(_with_review(record))
    _refuse_unfinished(database, batch)
    Output(path, []).write([], batch.labels, batch.steps, summary=sheet.table)


def write_training_data(database: Database, batch: Batch, path: Path, *, chinese: bool) -> None:
    """Without the other columns, which training does not need and which often identify the patient.

    Its fields are those of the marks: a name that she typed is not in the text, so it can teach nothing.
    """
    if not batch.reviewed:
        raise HanmedError("No record has been accepted yet, so there is no training data.")
    accepted = (record.document for record in records.in_order(database, batch.id) if record.reviewed)
    gold = (replace(document, meta={}, fields=fields_of(document.entities)) for document in accepted)
    Output(path, []).write(gold, batch.labels, batch.steps, chinese=chinese)
