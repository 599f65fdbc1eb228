"""Cells that are merged down several rows: one report's rows, or one patient's reports."""

from typing import Any

from hanmed.formats.tables.cells import TEXT_KINDS, Kind, is_value, kind_of
from hanmed.formats.tables.dates import read_date
from hanmed.formats.tables.sheet import Line, Sheet, filled


class MergedCells:
    """Follows a sheet's body from top to bottom."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._starting: dict[int, list[tuple[int, int]]] = {}
        for merge in sheet.look.merges:
            if merge.bottom > merge.top and merge.left < sheet.width:
                self._starting.setdefault(merge.top, []).append((merge.left, merge.bottom))
        self._open: dict[int, tuple[int, Any]] = {}  # for a column, the last row and the value of its merge

    def covering(self, line: Line) -> dict[int, Any]:
        """The values that reach into this line from above, by column."""
        if not self._starting:
            return {}
        above = {column: value for column, (bottom, value) in self._open.items() if line.at <= bottom}
        for column, bottom in self._starting.get(line.at, ()):
            self._open[column] = bottom, line.cells[column]
        return above

    def continues_a_report(self, line: Line, above: dict[int, Any]) -> bool:
        """It does under a merged id or text, unless it has a date, a name or anything else of its own."""
        text_columns = self._sheet.text_columns

        def identifies(column: int, value: Any) -> bool:
            kind = kind_of(self._sheet.headings[column])
            return kind is Kind.PERSON or (kind is None and value != "" and is_value(value) and not read_date(value))

        own = filled(
            cell
            for at, cell in enumerate(line.cells)
            if at not in text_columns and at not in above and self._sheet.headings[at] != "序号"
        )
        is_held = any(column in text_columns or identifies(column, value) for column, value in above.items())
        return is_held and all(kind_of(cell) in TEXT_KINDS for cell in own)
