"""Which of a batch's columns name the patient and the date, and the patients' rows that follow."""

import json
import re
import sqlite3
from collections.abc import Iterable, Sequence

from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.formats.tables.cells import heading_key
from hanmed.formats.tables.dates import read_date
from hanmed.formats.tables.patients import Patients
from hanmed.review import batches, lookups
from hanmed.review.batches import Batch
from hanmed.review.database import Database

# The likeliest first. A name is never guessed: two patients can share one.
_OF_A_PATIENT = (
    "(患者|病人)(唯一)?(id|编号|号|标识)|patient_?(id|no\\.?)?|pid|mrn|empi",
    "(病案|病历|登记)编?号|bah",
    "住院编?号|zyh",
    "身份证(号码?)?|(门诊|就诊卡)号",
)
_OF_A_DATE = (
    "(报告|诊断|确诊)(日期|时间)|report_?date|bgrq",
    "(检查|送检|取材|收到|就诊|入院|出院)(日期|时间)|jcrq|日期|date",
    "(?!.*(出生|生日|打印|导出|死亡|birth)).*(日期|时间|date)",
)
_MOST_HEADINGS = 300


def _guess(patterns: Sequence[str], headings: Iterable[str]) -> str:
    keys = {heading: heading_key(heading) for heading in headings}
    return next((own for pattern in patterns for own, key in keys.items() if re.fullmatch(pattern, key)), "")


def note_columns(db: sqlite3.Connection, batch: Batch, documents: Sequence[Document]) -> str:
    """Adds these records' headings to the batch's, guesses from the first ones, and returns the patient column."""
    row = batches.row_of(db, batch.id)
    known = json.loads(row["headings"])
    headings = list(dict.fromkeys([*known, *(key for document in documents for key in document.meta)]))[:_MOST_HEADINGS]
    patient, date = row["patient_column"], row["date_column"]
    if patient is None and headings and batch.steps.patient_sheet:
        dated = (own for own in headings if any(read_date(document.meta.get(own)) for document in documents[:50]))
        patient, date = _guess(_OF_A_PATIENT, headings), _guess(_OF_A_DATE, dated)
    if headings != known:
        values = json.dumps(headings), patient, date, batch.id
        db.execute("UPDATE batches SET headings = ?, patient_column = ?, date_column = ? WHERE id = ?", values)
    return patient or ""


def name_columns(database: Database, batch: Batch, patient: str, date: str) -> None:
    """Either may be empty."""
    if not {patient, date} <= {"", *batch.headings}:
        raise HanmedError("The records have no such column.")
    with database.transaction(writing=True) as db:
        db.execute("UPDATE batches SET patient_column = ?, date_column = ? WHERE id = ?", (patient, date, batch.id))
        if patient != batch.patient_column:
            sources = db.execute("SELECT number, source FROM records WHERE batch = ?", (batch.id,))
            rows = [(lookups.patient_of(json.loads(own)["meta"], patient), batch.id, number) for number, own in sources]
            db.executemany("UPDATE lookups SET patient = ? WHERE batch = ? AND number = ?", rows)


class BatchPatients(Patients):
    """A batch's files may differ, so that a record lacks the columns."""

    def __init__(self, batch: Batch, *, chinese: bool) -> None:
        if not (batch.steps.patient_sheet and batch.patient_column):
            raise HanmedError("Name the patient column first.")
        super().__init__(batch.steps.patient_sheet, batch.patient_column, batch.date_column or None, chinese=chinese)
        self._headings = {column: column for column in (batch.patient_column, batch.date_column or "")}
