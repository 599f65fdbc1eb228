"""The worksheets that are written afresh: tables that came from no .xlsx file, loose records, and summaries."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.core.reasons import UNREAD
from hanmed.formats.tables.columns import ResultColumns
from hanmed.formats.tables.flat import FlatTable
from hanmed.formats.tables.sheet import Line, Row, Sheet, numbered, sheet_name
from hanmed.formats.values import cell_text
from hanmed.formats.xlsx.additions import CELL_LIMIT, RESULT_WIDTH
from hanmed.formats.xlsx.styles import HEADING_COLOUR, REVIEW_COLOUR

_DATE_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}
_TEXT_WIDTH = 70


class NewSheet:
    """One worksheet. Its rows must be written in order, because only one is kept in memory."""

    def __init__(self, book: "NewBook", sheet: Sheet, *, is_ours: bool = False) -> None:
        self._book, self._sheet = book, sheet
        self._worksheet = book.add_worksheet(sheet.name)
        self._added = book.columns.headings(sheet.headings) if sheet.text_columns else []
        self._header = sheet.header if sheet.text_columns or is_ours else None
        self._last = 0
        if sheet.look.hidden:
            self._worksheet.hide()
        self._set_widths()
        for merge in sheet.look.merges:  # merge_range would write their rows out of order
            if merge.right < sheet.width:
                self._worksheet.merge.append(list(merge))

    def _set_widths(self) -> None:
        sheet = self._sheet
        sample = [line.cells for line in sheet.top if line == sheet.header or sheet.is_body(line)]
        for column in range(sheet.width):
            longest = max(len(str(row[column])[:40].encode("gb18030", "replace")) for row in sample)
            width = _TEXT_WIDTH if column in sheet.text_columns else min(max(longest + 4, 8), 40)
            self._worksheet.set_column(column, column, width, None, {"hidden": column in sheet.look.hidden_columns})
        for column in range(sheet.width, sheet.width + len(self._added)):
            self._worksheet.set_column(column, column, RESULT_WIDTH)

    def _write_cell(self, row: int, column: int, value: Any, style: Any) -> None:
        worksheet = self._worksheet
        if value is None or value == "":
            status = worksheet.write_blank(row, column, None, style)
        elif isinstance(value, bool):
            status = worksheet.write_boolean(row, column, value, style)
        elif (isinstance(value, float) and math.isfinite(value)) or (isinstance(value, int) and abs(value) < 1e15):
            # Excel's General format would show a 12-digit record number as 1.23457E+11.
            is_long = isinstance(value, int) and abs(value) >= 1e11
            code = self._sheet.look.number_formats.get((row, column), "0" if is_long else None)
            status = worksheet.write_number(row, column, value, self._book.number_style(code) if code else style)
        elif type(value) in _DATE_FORMATS and not getattr(value, "tzinfo", None):  # Excel has no time zones
            status = worksheet.write_datetime(row, column, value, self._book.number_style(_DATE_FORMATS[type(value)]))
        else:
            status = self._write_text(row, column, value, style)
        if status:
            limit = "1,048,576 rows" if status == -1 else f"{CELL_LIMIT:,} characters in a cell"
            raise HanmedError(f"Row {row + 1} is past Excel's limit of {limit}. Write .jsonl instead.")

    def _write_text(self, row: int, column: int, value: Any, style: Any) -> int:
        """Always a string, never a formula or a link, whatever it starts with."""
        text = cell_text(value).encode("utf-8", "backslashreplace").decode()
        if text.startswith("<r>") and text.endswith("</r>") and len(text) <= CELL_LIMIT:
            # XlsxWriter would take this for its own rich-text markup, and write it unescaped.
            return int(self._worksheet.write_rich_string(row, column, text[:1], text[1:2], text[2:]))
        return int(self._worksheet.write_string(row, column, text, style))

    def _write_row(self, at: int, cells: Sequence[Any], style: Any = None, first: int = 0) -> None:
        for column, value in enumerate(cells, first):
            self._write_cell(at, column, value, style)

    def copy(self, lines: Iterable[Line]) -> None:
        for line in lines:
            self._last = line.at
            if line.at in self._sheet.look.hidden_rows:
                self._worksheet.set_row(line.at, None, None, {"hidden": True})
            if self._header and line.at == self._header.at:
                self._write_row(line.at, [*line.cells, *self._added], self._book.heading)
            else:
                self._write_row(line.at, line.cells)
            if line.error and self._added and self._book.columns.of_results:
                self._add_results(line, Document("", needs_review=True, status=UNREAD))

    def _add_results(self, line: Line, document: Document) -> None:
        style = self._book.to_review if document.needs_review and self._book.columns.of_results else None
        cells = self._book.columns.cells(document, self._sheet.headings)
        self._write_row(line.at, cells, style, first=self._sheet.width)

    def add(self, row: Row, document: Document) -> None:
        self.copy([*row.before, row.line])
        self._add_results(row.line, document)

    def finish(self) -> None:
        self.copy(self._sheet.after)
        if self._header:
            self._worksheet.freeze_panes(self._header.at + 1, 0)
            self._worksheet.autofilter(self._header.at, 0, self._last, self._sheet.width + len(self._added) - 1)
        self._worksheet._opt_close()  # or each sheet would hold a file open until the last is written


class NewBook:
    def __init__(self, path: Path, columns: ResultColumns) -> None:
        # Its temporary files hold records, so they go beside the output and not in a shared folder.
        options = {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True}
        self._workbook = xlsxwriter.Workbook(path, options)
        self.path, self.columns = path, columns
        self.heading = self._workbook.add_format({"bold": True, "bg_color": f"#{HEADING_COLOUR}", "bottom": 1})
        self.to_review = self._workbook.add_format({"bg_color": f"#{REVIEW_COLOUR}"})
        self._number_styles: dict[str, Any] = {}
        self._names: set[str] = set()

    @property
    def has_sheets(self) -> bool:
        return bool(self._names)

    def number_style(self, code: str) -> Any:
        if code not in self._number_styles:
            self._number_styles[code] = self._workbook.add_format({"num_format": code})
        return self._number_styles[code]

    def add_worksheet(self, name: str) -> Any:
        return self._workbook.add_worksheet(sheet_name(name, self._names))

    def add_loose(self, table: FlatTable) -> None:
        """A sheet for the records that came from none."""
        headings = table.headings
        sheet = Sheet("结果" if self.columns.asked_for_chinese else "results", numbered([list(headings)]))
        sheet.header, sheet.headings, sheet.text_columns = sheet.top[0], headings, [len(headings) - 1]
        page = NewSheet(self, sheet)
        page.copy(sheet.top)
        for at, (cells, document) in enumerate(table, 1):
            page.add(Row([sheet], sheet, Line(at, cells), [], cells), document)
        page.finish()

    def add_summary(self, name: str, rows: Iterable[list[Any]]) -> None:
        sheet = Sheet(name, numbered(rows))
        sheet.header = sheet.top[0]
        page = NewSheet(self, sheet, is_ours=True)
        page.copy(sheet.lines())
        page.finish()

    def save(self) -> None:
        sheets = self._workbook.worksheets()
        # Excel shows the first sheet even if it was hidden, unless another is made the active one.
        next((sheet for sheet in sheets if not sheet.hidden), sheets[0]).activate()
        try:
            self._workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None

    def close(self) -> None:
        """Windows cannot remove the row files while they are open."""
        for sheet in self._workbook.worksheets():
            with suppress(OSError):  # the full disk that stopped the job
                sheet.row_data_fh.close()
