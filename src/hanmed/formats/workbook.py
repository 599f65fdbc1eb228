"""Writes results as an Excel workbook: the user's own cells where they were, and ours beside them."""

import json
import math
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

import xlsxwriter
from python_calamine import CellError
from xlsxwriter.exceptions import FileCreateError

from hanmed.document import Document
from hanmed.errors import HanmedError
from hanmed.formats.columns import ResultColumns
from hanmed.formats.sheet import Sheet, unique_name

_CELL_LIMIT = 32_767
_DATE_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}
_TEXT_WIDTH = 70


class _Page:
    """One worksheet. Its rows must be written in order, because only one is kept in memory."""

    def __init__(self, book: "_Book", sheet: Sheet) -> None:
        self._book, self._sheet = book, sheet
        self._worksheet = book.add_worksheet(sheet.name)
        self._added = book.columns.headings(sheet.headings) if sheet.text_columns else []
        self._next = 0
        if sheet.hidden:
            self._worksheet.hide()
        if sheet.text_columns:
            self._set_widths()

    def _set_widths(self) -> None:
        sheet = self._sheet
        sample = sheet.rows[sheet.header or 0 :][:100]
        for column in range(len(sheet.headings)):
            longest = max(len(str(row[column]).encode("gb18030", "replace")) for row in sample)
            width = _TEXT_WIDTH if column in sheet.text_columns else min(max(longest + 4, 8), 40)
            self._worksheet.set_column(column, column, width)
        for column in range(len(sheet.headings), len(sheet.headings) + len(self._added)):
            self._worksheet.set_column(column, column, 18)

    def _write_cell(self, row: int, column: int, value: Any, style: Any) -> None:
        worksheet = self._worksheet
        if value is None or value == "":
            status = worksheet.write_blank(row, column, None, style)
        elif isinstance(value, bool):
            status = worksheet.write_boolean(row, column, value, style)
        elif (isinstance(value, float) and math.isfinite(value)) or (isinstance(value, int) and abs(value) < 1e15):
            # Excel's General format would show a 12-digit record number as 1.23457E+11.
            is_long = isinstance(value, int) and abs(value) >= 1e11
            status = worksheet.write_number(row, column, value, self._book.whole_number if is_long else style)
        elif type(value) in _DATE_FORMATS:
            status = worksheet.write_datetime(row, column, value, self._book.dates[type(value)])
        elif isinstance(value, CellError):
            status = worksheet.write_string(row, column, value.value, style)
        else:
            status = self._write_text(row, column, value, style)
        if status:
            limit = "1,048,576 rows" if status == -1 else f"{_CELL_LIMIT:,} characters in a cell"
            raise HanmedError(f"Row {row + 1} is past Excel's limit of {limit}. Write .jsonl instead.")

    def _write_text(self, row: int, column: int, value: Any, style: Any) -> int:
        """Always a string, never a formula or a link, whatever it starts with."""
        text = json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else str(value)
        text = text.encode("utf-8", "backslashreplace").decode()
        if text.startswith("<r>") and text.endswith("</r>") and len(text) <= _CELL_LIMIT:
            # XlsxWriter would take this for its own rich-text markup, and write it unescaped.
            return int(self._worksheet.write_rich_string(row, column, text[:1], text[1:2], text[2:]))
        return int(self._worksheet.write_string(row, column, text, style))

    def _write_row(self, at: int, cells: Sequence[Any], style: Any = None, first: int = 0) -> None:
        for column, value in enumerate(cells, first):
            self._write_cell(at, column, value, style)

    def _copy_until(self, stop: int) -> None:
        sheet = self._sheet
        for at in range(self._next, stop):
            if sheet.text_columns and at == sheet.header:
                self._write_row(at, [*sheet.rows[at], *self._added], self._book.heading)
            else:
                self._write_row(at, sheet.rows[at])
        self._next = stop

    def add(self, at: int, document: Document) -> None:
        self._copy_until(at + 1)
        style = self._book.to_review if document.needs_review else None
        cells = self._book.columns.cells(document, self._sheet.headings)
        self._write_row(at, cells, style, first=len(self._sheet.headings))

    def finish(self) -> None:
        sheet = self._sheet
        self._copy_until(len(sheet.rows))
        if sheet.text_columns and sheet.header is not None:
            self._worksheet.freeze_panes(sheet.header + 1, 0)
            last_column = len(sheet.headings) + len(self._added) - 1
            self._worksheet.autofilter(sheet.header, 0, len(sheet.rows) - 1, last_column)


class _Book:
    def __init__(self, path: Path, columns: ResultColumns) -> None:
        # Its temporary files hold records, so they go beside the output and not in a shared folder.
        options = {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True}
        self.workbook = xlsxwriter.Workbook(path, options)
        self.columns = columns
        self.heading = self.workbook.add_format({"bold": True, "bg_color": "#DDE7F0", "bottom": 1})
        self.to_review = self.workbook.add_format({"bg_color": "#FFF2CC"})
        self.whole_number = self.workbook.add_format({"num_format": "0"})
        self.dates = {kind: self.workbook.add_format({"num_format": f}) for kind, f in _DATE_FORMATS.items()}

    def add_worksheet(self, name: str) -> Any:
        taken = [worksheet.name.lower() for worksheet in self.workbook.worksheets()]
        if name.lower() in taken:
            name = name[:24] + unique_name(name[:24].lower(), taken)[len(name[:24]) :]
        return self.workbook.add_worksheet(name)


def _as_sheet(documents: Sequence[Document]) -> Sheet:
    """A table for records that came from none."""
    keys = list(dict.fromkeys(key for document in documents for key in document.meta))
    headings = [unique_name("id", keys), *keys, unique_name("text", keys)]
    rows = [[document.id, *map(document.meta.get, keys), document.text] for document in documents]
    return Sheet("results", [list(headings), *rows], header=0, headings=headings, text_columns=[len(keys) + 1])


def write(documents: Iterable[Document], path: Path, columns: ResultColumns) -> None:
    book = _Book(path, columns)
    pages: dict[Sheet, _Page] = {}
    loose = []
    for document in documents:
        if not (row := document.row):
            loose.append(document)
            continue
        if row.sheet not in pages:
            pages.update((sheet, _Page(book, sheet)) for sheet in row.book)
        pages[row.sheet].add(row.at, document)
    if loose or not pages:
        sheet = _as_sheet(loose)
        pages[sheet] = _Page(book, sheet)
        for at, document in enumerate(loose, 1):
            pages[sheet].add(at, document)
    for page in pages.values():
        page.finish()
    # Excel shows the first sheet even if it was hidden, unless another is made the active one.
    next((w for w in book.workbook.worksheets() if not w.hidden), book.workbook.worksheets()[0]).activate()
    try:
        book.workbook.close()
    except FileCreateError as error:
        raise error.args[0] from None
