"""Writes results as an Excel workbook: the user's own cells where they were, and ours beside them."""

import math
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from hanmed.core.document import Document
from hanmed.errors import HanmedError
from hanmed.formats.records import cell_text
from hanmed.formats.tables.columns import ResultColumns
from hanmed.formats.tables.flat import FlatTable
from hanmed.formats.tables.sheet import Line, Row, Sheet, numbered, unique_name

_CELL_LIMIT = 32_767
_DATE_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}
_TEXT_WIDTH = 70


class _Page:
    """One worksheet. Its rows must be written in order, because only one is kept in memory."""

    def __init__(self, book: "_Book", sheet: Sheet, *, is_ours: bool = False) -> None:
        self._book, self._sheet = book, sheet
        self._worksheet = book.add_worksheet(sheet.name)
        self._added = book.columns.headings(sheet.headings) if sheet.text_columns else []
        self._header = sheet.header if sheet.text_columns or is_ours else None
        self._last = 0
        if sheet.hidden:
            self._worksheet.hide()
        if sheet.text_columns or is_ours:
            self._set_widths()

    def _set_widths(self) -> None:
        sheet = self._sheet
        sample = [line.cells for line in sheet.top if line == sheet.header or sheet.is_body(line)]
        for column in range(sheet.width):
            longest = max(len(str(row[column])[:40].encode("gb18030", "replace")) for row in sample)
            width = _TEXT_WIDTH if column in sheet.text_columns else min(max(longest + 4, 8), 40)
            self._worksheet.set_column(column, column, width)
        for column in range(sheet.width, sheet.width + len(self._added)):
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
        elif type(value) in _DATE_FORMATS and not getattr(value, "tzinfo", None):  # Excel has no time zones
            status = worksheet.write_datetime(row, column, value, self._book.dates[type(value)])
        else:
            status = self._write_text(row, column, value, style)
        if status:
            limit = "1,048,576 rows" if status == -1 else f"{_CELL_LIMIT:,} characters in a cell"
            raise HanmedError(f"Row {row + 1} is past Excel's limit of {limit}. Write .jsonl instead.")

    def _write_text(self, row: int, column: int, value: Any, style: Any) -> int:
        """Always a string, never a formula or a link, whatever it starts with."""
        text = cell_text(value).encode("utf-8", "backslashreplace").decode()
        if text.startswith("<r>") and text.endswith("</r>") and len(text) <= _CELL_LIMIT:
            # XlsxWriter would take this for its own rich-text markup, and write it unescaped.
            return int(self._worksheet.write_rich_string(row, column, text[:1], text[1:2], text[2:]))
        return int(self._worksheet.write_string(row, column, text, style))

    def _write_row(self, at: int, cells: Sequence[Any], style: Any = None, first: int = 0) -> None:
        for column, value in enumerate(cells, first):
            self._write_cell(at, column, value, style)

    def copy(self, lines: Iterable[Line]) -> None:
        for line in lines:
            self._last = line.at
            if self._header and line.at == self._header.at:
                self._write_row(line.at, [*line.cells, *self._added], self._book.heading)
            else:
                self._write_row(line.at, line.cells)

    def add(self, row: Row, document: Document) -> None:
        self.copy([*row.before, row.line])
        style = self._book.to_review if document.needs_review and self._book.columns.of_results else None
        cells = self._book.columns.cells(document, self._sheet.headings)
        self._write_row(row.line.at, cells, style, first=self._sheet.width)

    def finish(self) -> None:
        self.copy(self._sheet.after)
        if self._header:
            self._worksheet.freeze_panes(self._header.at + 1, 0)
            self._worksheet.autofilter(self._header.at, 0, self._last, self._sheet.width + len(self._added) - 1)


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


def _write_loose(book: _Book, table: FlatTable) -> None:
    """A sheet for the records that came from none."""
    headings = table.headings
    sheet = Sheet("results", numbered([list(headings)]))
    sheet.header, sheet.headings, sheet.text_columns = sheet.top[0], headings, [len(headings) - 1]
    page = _Page(book, sheet)
    page.copy(sheet.top)
    for at, (cells, document) in enumerate(table, 1):
        page.add(Row([sheet], sheet, Line(at, cells), []), document)
    page.finish()


def _write_summary(book: _Book, name: str, rows: Iterable[list[Any]]) -> None:
    sheet = Sheet(name, numbered(rows))
    sheet.header = sheet.top[0]
    page = _Page(book, sheet, is_ours=True)
    page.copy(sheet.lines())
    page.finish()


def write(
    documents: Iterable[Document],
    path: Path,
    columns: ResultColumns,
    summary: Callable[[], tuple[str, Iterable[list[Any]]]] | None = None,
) -> None:
    """`summary` is asked for one more sheet, its name and rows, once all the documents have been seen."""
    book, loose = _Book(path, columns), FlatTable(path.parent)
    pages: dict[Sheet, _Page] = {}
    for document in documents:
        if not (row := document.row):
            loose.add(document)
            continue
        if row.sheet not in pages:
            pages.update((sheet, _Page(book, sheet)) for sheet in row.book)
        pages[row.sheet].add(row, document)
    for page in pages.values():
        page.finish()
    if loose or not pages:
        _write_loose(book, loose)
    if summary:
        _write_summary(book, *summary())
    # Excel shows the first sheet even if it was hidden, unless another is made the active one.
    next((w for w in book.workbook.worksheets() if not w.hidden), book.workbook.worksheets()[0]).activate()
    try:
        book.workbook.close()
    except FileCreateError as error:
        raise error.args[0] from None
