"""Gathers each patient's reports, for a task to make its rows from."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from functools import partial
from typing import Any

from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.core.reasons import EMPTY
from hanmed.core.schema import Name
from hanmed.core.task import PatientSheet
from hanmed.formats.tables.cells import heading_key
from hanmed.formats.tables.dates import read_date
from hanmed.formats.tables.sheet import HAN
from hanmed.formats.values import spelt

_NO_PATIENT = Name("no patient id", "缺少患者编号")
_NO_DATE = Name("a date is missing, unreadable or ambiguous", "日期缺失、无法识别或有歧义")
_PLACEHOLDER = re.compile(
    r"[\W_0]*|x+|9{4,}|-1|\\n|\W*(?:null|none|nil|nan|nat|n/?\.?a|unknown|undefined|missing|tbd)\W*|#.*[!?]"
    r"|\W*(?:暂?无.{0,3}|没有|[未不](?:知|详|明|填写?|提供|登记|住院)|空[白值]?|缺失?|待[补查定填].?|门诊|急诊|体检|自费|医保|外院|匿名|保密|同上)\W*",
    re.IGNORECASE,
)


def patient_id(cell: object) -> str:
    """Empty for what only stands in for a missing one."""
    text = "" if cell is None else unicodedata.normalize("NFKC", spelt(cell)).strip()
    return "" if _PLACEHOLDER.fullmatch(text) else text


class Patients:
    """It keeps what its sheet needs of each report, so its memory grows with those."""

    def __init__(
        self, sheet: PatientSheet, patient_column: str, date_column: str | None, *, chinese: bool | None = None
    ) -> None:
        self._sheet, self._patient_column, self._date_column = sheet, patient_column, date_column
        self._reports: dict[tuple[str, str], list[Any]] = {}
        self._chinese = bool(HAN.search(patient_column)) if chinese is None else chinese
        self._headings: dict[str, str] = {}

    def _cell(self, document: Document, column: str) -> Any:
        if self._headings.get(column) not in document.meta:
            if found := next((key for key in document.meta if heading_key(key) == heading_key(column)), None):
                self._headings[column] = found
            elif column not in self._headings:
                raise HanmedError(f"The records have no column {column} among {', '.join(document.meta) or 'none'}.")
        return document.meta.get(self._headings[column])

    def date_of(self, document: Document) -> date | None:
        return read_date(self._cell(document, self._date_column)) if self._date_column else None

    def add(self, document: Document) -> Document:
        cell, when = self._cell(document, self._patient_column), self.date_of(document)
        if EMPTY not in document.review_reasons and (report := self._sheet.report(document, when)):
            patient = patient_id(cell)
            # Reports without a patient id must not be merged into one patient.
            self._reports.setdefault((patient, "" if patient else document.id or ""), []).append(report)
        return document

    def table(self) -> tuple[str, Iterator[list[Any]]]:
        return "患者" if self._chinese else "patients", self._rows()

    def _problems(self, patient: str, reports: list[Any]) -> list[Name]:
        lacks_a_date = self._date_column and any(report.date is None for report in reports)
        return [problem for problem, holds in ((_NO_PATIENT, not patient), (_NO_DATE, lacks_a_date)) if holds]

    def _rows(self) -> Iterator[list[Any]]:
        yield [self._patient_column, *(name.in_language(chinese=self._chinese) for name in self._sheet.headings)]
        for (patient, _), reports in self._reports.items():
            for cells in self._sheet.rows(reports, partial(self._problems, patient), chinese=self._chinese):
                yield [patient, *cells]
