"""What calamine does not tell of an .xlsx file: its extent, its number formats, and formulas without a value."""

import re
from datetime import date, timedelta
from functools import partial
from typing import Any

from lxml import etree

from hanmed.core.errors import HanmedError
from hanmed.formats.limits import MAX_SHEET_CELLS
from hanmed.formats.tables.numbers import as_shown, id_pattern
from hanmed.formats.tables.sheet import Uncalculated
from hanmed.formats.xlsx.package import COLUMN_LIMIT, Package, SheetStream, columns_of, position

_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')
_FORMULA = re.compile(rb"[<:]f[ >]")
CHINESE_DATES = {*range(27, 32), 36, *range(50, 55), 57, 58}  # built-in formats such as 2024年3月15日
_DATE = "date"


def _hidden_columns(package: Package, part: str) -> set[int]:
    hidden: set[int] = set()
    with package.open(part) as stream:
        for _, element in etree.iterparse(stream, ("start",), tag=("{*}col", "{*}sheetData"), resolve_entities=False):
            if element.tag.endswith("sheetData"):
                break
            if element.get("hidden") in ("1", "true"):
                hidden.update(range(int(element.get("min", 1)) - 1, min(int(element.get("max", 0)), COLUMN_LIMIT)))
    return hidden


class Survey:
    def __init__(self, package: Package) -> None:
        self._epoch = date(1904, 1, 1) if package.counts_from_1904 else date(1899, 12, 30)
        self._formats = self._styles_to_amend(package)
        self._amendments: dict[str, list[tuple[int, int, str | None]]] = {}
        self.hidden_columns = {name: _hidden_columns(package, part) for name, part in package.worksheets.items()}
        for name, part in package.worksheets.items():
            if self._check_extent(package, part) or self._formats:
                self._amendments[name] = self._cells_to_amend(package, part)

    @staticmethod
    def _styles_to_amend(package: Package) -> dict[str, str]:
        if not (part := package.related(package.workbook, "styles")):
            return {}
        styles = package.xml(part)
        codes = {own.get("numFmtId"): own.get("formatCode", "") for own in styles.iterfind("{*}numFmts/{*}numFmt")}
        formats = {str(id): _DATE for id in CHINESE_DATES if str(id) not in codes}
        formats |= {id: code for id, code in codes.items() if id_pattern(code)}
        ids = (style.get("numFmtId") for style in styles.iterfind("{*}cellXfs/{*}xf"))
        return {str(number): formats[id] for number, id in enumerate(ids) if id in formats}

    @staticmethod
    def _check_extent(package: Package, part: str) -> bool:
        """Whether the sheet has formulas. calamine holds a full grid, so one stray far cell would take all memory."""
        columns, last_row, has_formulas = set[bytes](), 0, False
        with package.open(part) as stream:
            for block in iter(partial(stream.read, 1 << 22), b""):
                has_formulas = has_formulas or bool(_FORMULA.search(block))
                if cells := _FILLED_CELL.findall(block):
                    columns.update(letters for letters, _ in cells)
                    last_row = max(last_row, int(cells[-1][1]))
        width = max((position(f"{letters.decode()}1")[1] + 1 for letters in columns), default=0)
        if width * last_row > MAX_SHEET_CELLS:
            raise HanmedError(
                f"{package.path}: a sheet spans {last_row:,} rows by {width:,} columns, over the limit of "
                f"{MAX_SHEET_CELLS:,} cells. Delete its stray cells, or save it as CSV."
            )
        return has_formulas

    def _cells_to_amend(self, package: Package, part: str) -> list[tuple[int, int, str | None]]:
        """The row, column and format of each. A formula without its value has no format."""
        found: list[tuple[int, int, str | None]] = []
        with package.open(part) as stream:
            for at, row in SheetStream(stream):
                for column, cell in columns_of(row):
                    if len(cell) and cell[0].tag.endswith("}f"):
                        value = cell.findtext("{*}v")
                        if value is None or (not value and cell.get("t") != "str"):
                            found.append((at, column, None))
                    if len(cell) and (code := self._formats.get(cell.get("s"))):
                        found.append((at, column, code))
        return found

    def amend(self, name: str, cells: list[list[Any]]) -> None:
        """Change the cells that calamine gave for this sheet to what its user sees."""
        amendments = self._amendments.pop(name, [])
        if missing := [(at, column) for at, column, code in amendments if code is None]:
            cells += [[] for _ in range(max(at for at, _ in missing) + 1 - len(cells))]
            width = max(len(cells[0]), max(column for _, column in missing) + 1)
            for row in cells:
                row += [""] * (width - len(row))
        for at, column, code in amendments:
            if code is None:
                cells[at][column] = Uncalculated()
            elif at < len(cells) and column < len(cells[at]) and type(value := cells[at][column]) in (int, float):
                if code != _DATE:
                    cells[at][column] = as_shown(value, code)
                elif 0 < value < 1e6:
                    cells[at][column] = self._epoch + timedelta(days=int(value))
