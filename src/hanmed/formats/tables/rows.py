"""The rows of a table as documents."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from python_calamine import CellError

from hanmed import tasks
from hanmed.context.sections import kind_of_column
from hanmed.core.document import Document
from hanmed.core.errors import HanmedError, TextColumnError
from hanmed.core.reasons import INCOMPLETE, NO_VALUE
from hanmed.formats.request import Records, Request
from hanmed.formats.tables.cells import TEXT_KINDS, heading_key, is_medical, is_prose, is_value, kind_of, names_text
from hanmed.formats.tables.columns import are_results
from hanmed.formats.tables.header import HEADER_WITHIN, headings_of, is_header
from hanmed.formats.tables.layout import by_heading, lay_out
from hanmed.formats.tables.merged import MergedCells
from hanmed.formats.tables.sheet import Line, Row, Sheet, Uncalculated, filled

_FOOT = re.compile(
    r"\s*(?:[合总小共累] *计|总[人例条]?数|共 ?\d+ ?[条例人份页]|第 ?\d+ ?页"
    r"|以上共|[(（]?以下空白|(?:备?注|说明)\s*[:：]|-{3,}$|.{0,6}盖章"
    r"|(?i:(?:sub)?total)\b|\(\d+ (?:行受影响|rows? affected)"
    r"|(?:制表|填表|填报|审核|复核|报告|打印|导出|统计|负责|科主任|主任|医[生师])(?:人员?|者|医[生师]|日期|时间|单位)?(?:签[名字])?\s*(?:[:：]|$)|签[名字])"
)
_COUNT = re.compile(r"\d ?[例人份]")
_ERROR_VALUE = re.compile(r"#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!)")


@cache
def _gold_headings() -> dict[str, str]:
    """With their labels. Only a task that is scored by its values can have a table as its gold."""
    scored = [task for task in tasks.bundled() if task.is_scored_by_value]
    labels = {
        label: name
        for task in scored
        for label, name in task.schema.labels.items()
        if label not in task.labels_without_columns
    }
    return {key.lower(): label for label, name in labels.items() for key in (label, name.zh)}


def _gold_columns(sheet: Sheet) -> dict[int, str]:
    return {
        at: _gold_headings()[key] for at, key in enumerate(map(heading_key, sheet.headings)) if key in _gold_headings()
    }


def _values(cell: object) -> list[str]:
    return [value.strip() for value in re.split("[,，]", str(cell)) if value.strip()]


def _lacks_its_value(cell: object) -> bool:
    """Programs that do not calculate save a formula with nothing, or with 0."""
    if isinstance(cell, str):
        return isinstance(cell, Uncalculated) or (cell.startswith("#") and bool(_ERROR_VALUE.fullmatch(cell)))
    return isinstance(cell, CellError) or cell == 0


def _under_its_heading(heading: str, text: str) -> str:
    """The cell of an insert's section, as the insert would have it: the heading gives its entities their role."""
    key = heading_key(heading)
    return (
        f"【{key}】{text.strip()}"
        if kind_of_column(key) and text.strip() and not text.lstrip().startswith("【")
        else text
    )


def _some(numbers: Sequence[int]) -> str:
    more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
    return ("rows " if len(numbers) > 1 else "row ") + ", ".join(map(str, numbers[:5])) + more


def documents(book: list[Sheet], request: Request) -> Records:
    """A document for each row of each sheet that holds records. Its id is the row's number."""
    if any(are_results(line.cells) for sheet in book for line in sheet.top[:HEADER_WITHIN]):
        request.found_results()
    try:
        questions = lay_out(book, str(request.path), request.text_columns, request.choice, _gold_headings())
    finally:
        request.show(book)
    yield from questions
    sheets = [sheet for sheet in book if sheet.text_columns]
    if request.labels == "require":
        if not any(map(_gold_columns, sheets)):
            headings, expected = (
                ", ".join(sheets[0].headings),
                ", ".join(k for k in _gold_headings() if not k.isascii()),
            )
            raise HanmedError(f"{request.path}: no label column among {headings}. Expected {expected}.")
        sheets = list(filter(_gold_columns, sheets))
    for sheet in book:
        reader = _Reader(book, sheet, request, request.id_prefix + f"{sheet.name}!" * (len(sheets) > 1))
        if sheet in sheets:
            yield from reader.records()
        elif sheet.top:
            yield from reader.pass_over()


class _Reader:
    def __init__(self, book: list[Sheet], sheet: Sheet, request: Request, id_prefix: str) -> None:
        self._book, self._sheet, self._request, self._id_prefix = book, sheet, request, id_prefix
        self._labels = _gold_columns(sheet) if request.labels != "ignore" else {}
        self._headings, self._text_columns = sheet.headings, sheet.text_columns
        self._headed = [title != "" for title in sheet.titles] or [True] * sheet.width
        self._watched = list(sheet.watched)
        self._named = list(map(heading_key, request.choice.get(sheet.name, request.text_columns)))
        self._is_settled = bool(by_heading(sheet.headings, self._named))
        self._not_records: list[int] = []

    def _names(self, columns: Sequence[int]) -> str:
        return ", ".join(self._sheet.headings[at] for at in columns)

    def _late_text(self, line: Line) -> Records:
        """The first rows do not show a column that is filled only further down."""
        for column in [at for at in self._watched if is_medical(line.cells[at])]:
            self._watched.remove(column)
            message = (
                f"{self._sheet.place}: the column {self._names([column])} has medical text from row {line.at + 1}, "
                "and was not read. To read it too, name each text column with --text-column."
            )
            if self._is_settled:
                self._request.tell(message)
            else:
                yield TextColumnError(message, self._sheet.headings)

    def pass_over(self) -> Records:
        sheet = self._sheet
        self._request.tell(f"{sheet.place}: not read, since no text column was found.")
        for line in sheet.lines():
            if not sheet.look.package:
                sheet.after.append(line)
            if sheet.is_body(line):
                yield from self._late_text(line)

    def _fragment(self, line: Line) -> HanmedError | None:
        """A short CSV line is sound if only its empty last cells were left off."""
        first, count = line.cells[0], self._sheet.width - line.missing
        starts_with_text = 0 not in (*self._text_columns, *self._sheet.other_text) and (
            is_prose(first) or is_medical(first)
        )
        if count > min(self._text_columns) and not starts_with_text and (count > 1 or 0 in self._text_columns):
            return None
        return HanmedError(
            f"{self._sheet.place}, line {line.number}: {count} cells, where the table has {self._sheet.width}. "
            "If it goes on from the line above, put quotation marks around that cell."
        )

    def _is_no_record(self, line: Line) -> bool:
        """Totals, signatures and headers. A new header changes where the rows below it have their text."""
        cells = line.cells
        first = next((cell for cell in cells if cell != ""), "")
        if not isinstance(first, str):
            return False
        if _FOOT.match(first):
            return not any(is_medical(cells[at]) and not _COUNT.search(cells[at]) for at in self._text_columns)
        if any(len(str(cells[at])) > 12 for at in self._text_columns) or not names_text(cells):
            return False
        if cells == self._sheet.titles:
            self._headings, self._text_columns = self._sheet.headings, self._sheet.text_columns
            return True
        if len(filled(cells)) < 2 or not is_header(cells):
            return False
        headings = headings_of(cells)
        columns = by_heading(headings, self._named)
        if columns == []:  # findings or an impression alone
            columns = [at for at, heading in enumerate(headings) if kind_of(heading) in TEXT_KINDS]
        if not columns:
            raise HanmedError(
                f"{self._sheet.place}: row {line.at + 1} starts another table, which was not read. "
                "Put it on a sheet of its own."
            )
        self._headings, self._text_columns, self._watched = headings, columns, []
        return True

    def _document(self, line: Line, cells: list[Any], passed: list[Line]) -> Document:
        own = (at for at in range(self._sheet.width) if at not in self._text_columns and at not in self._labels)
        return Document(
            "",
            id=f"{self._id_prefix}{line.at + 1}",
            meta={
                self._headings[at]: None if cells[at] == "" else cells[at]
                for at in own
                if self._headed[at] or cells[at] != ""
            },
            fields={label: _values(cells[column]) for column, label in self._labels.items()},
            origin=Row(self._book, self._sheet, line, passed, cells),
            labelled=bool(self._labels),
        )

    def _add_text(self, document: Document, cells: list[Any]) -> None:
        texts = [cells[column] for column in self._text_columns]
        if any(map(_lacks_its_value, texts)):
            document.gap = NO_VALUE
        readable = ((at, str(cells[at])) for at in self._text_columns if not isinstance(cells[at], CellError))
        own = (_under_its_heading(self._headings[at], text) for at, text in readable)
        document.text = "\n".join(filter(None, [document.text, *own]))

    def _continue(self, document: Document, line: Line, above: dict[int, Any]) -> None:
        self._add_text(document, ["" if at in above else cell for at, cell in enumerate(line.cells)])
        joined = document.origin.cells
        for at in (at for at in self._text_columns if at not in above and line.cells[at] != ""):
            joined[at] = f"{joined[at]}\n{line.cells[at]}".lstrip("\n")

    def records(self) -> Records:
        sheet, merged = self._sheet, MergedCells(self._sheet)
        others = f" Not read, although they have text: {self._names(sheet.other_text)}." if sheet.other_text else ""
        self._request.tell(f"{sheet.place}: reading the text in {self._names(sheet.text_columns)}.{others}")
        passed: list[Line] = []
        sheet.after = passed
        latest: Document | None = None  # held back, since the next row may belong to it
        try:
            for line in sheet.lines():
                if not line.error and not sheet.is_body(line):
                    if not is_header(line.cells) and any(is_medical(cell) and is_prose(cell) for cell in line.cells):
                        yield HanmedError(
                            f"{sheet.place}: row {line.at + 1} has medical text above the header, and was not read."
                        )
                elif not line.error and self._is_no_record(line):
                    self._not_records.append(line.at + 1)
                elif error := line.error or (self._fragment(line) if line.missing else None):
                    if latest and not line.error and not is_value(line.cells[0]) and not passed:
                        latest.gap = INCOMPLETE
                    line = line._replace(error=error)
                    yield error
                elif (above := merged.covering(line)) and latest and merged.continues_a_report(line, above):
                    self._continue(latest, line, above)
                else:
                    yield from [latest] if latest else []
                    yield from self._late_text(line)
                    cells = [above.get(at, cell) for at, cell in enumerate(line.cells)]
                    latest = self._document(line, cells, passed)
                    self._add_text(latest, cells)
                    if not latest.text and not latest.gap and any(is_medical(c) and is_prose(c) for c in cells):
                        latest.gap = INCOMPLETE  # its report stands in another column
                    passed = sheet.after = []
                    continue
                passed.append(line)
        except HanmedError as error:
            yield error
        yield from [latest] if latest else []
        if self._not_records:
            self._request.tell(f"{sheet.place}: {_some(self._not_records)} not read: totals, signatures or a header.")
