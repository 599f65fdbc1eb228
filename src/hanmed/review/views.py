"""Batches, files, records and patients as the page is given them."""

from dataclasses import asdict
from typing import Any

from hanmed.review import lookups, messages, records
from hanmed.review.batches import Batch
from hanmed.review.database import Database
from hanmed.review.patients import BatchPatients
from hanmed.review.reading import FileReport, reports_of
from hanmed.review.records import Record

_PREVIEW = 80  # characters
_MOST_REPORTS = 200  # that are listed of one patient


def of_batch(batch: Batch) -> dict[str, Any]:
    problems = {"count": 0, "files": []} | batch.problems
    return asdict(batch) | {
        "problems": problems | {"messages": list(map(messages.said, batch.problems.get("messages", ())))}
    }


def of_files(database: Database, batch: Batch) -> list[dict[str, Any]]:
    found = []
    for name, stored in reports_of(database, batch.id):
        report = stored or FileReport()
        said = {"messages": list(map(messages.said, report.messages)), "notes": list(map(messages.said, report.notes))}
        found.append(vars(report) | said | {"name": name, "is_opened": bool(stored)})
    return found


def line_of(record: Record, batch: Batch) -> dict[str, Any]:
    """As much as a list shows."""
    document = record.document
    values = [value for own in document.fields.values() for value in own]
    return {
        "number": record.number,
        "id": document.id,
        "patient": lookups.patient_of(document.meta, batch.patient_column),
        "status": document.status,
        "flagged": record.flagged,
        "reasons": [reason.to_dict() for reason in record.reasons],
        "reviewed": record.reviewed,
        "corrected": record.corrected,
        "preview": (" · ".join(values[:12]) or document.text)[:_PREVIEW],
    }


def of_record(record: Record, batch: Batch) -> dict[str, Any]:
    state = {"reading": batch.reading, "revision": record.revision, "edits": record.edits(batch).model_dump()}
    return record.document.to_dict() | line_of(record, batch) | state


def of_patient(database: Database, record: Record, batch: Batch, *, chinese: bool) -> dict[str, Any]:
    """Her reports, and the rows that she has in the patients' sheet."""
    patient = lookups.patient_of(record.document.meta, batch.patient_column)
    sheet = BatchPatients(batch, chinese=chinese)
    lines: list[dict[str, Any]] = []
    for own in records.in_order(database, batch.id, patient) if patient else [record]:
        sheet.add(own.document)
        if len(lines) < _MOST_REPORTS:
            lines.append(line_of(own, batch) | {"date": sheet.date_of(own.document)})
    headings, *rows = sheet.table()[1]
    return {"reports": sorted(lines, key=lambda line: str(line["date"] or "")), "headings": headings, "rows": rows}
