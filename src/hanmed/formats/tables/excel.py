"""Reads Excel workbooks."""

import re
import zipfile
import zlib
from functools import partial
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetMetadata, SheetTypeEnum, SheetVisibleEnum

from hanmed.errors import HanmedError
from hanmed.formats.limits import MAX_SHEET_CELLS, check_size, check_unpacked_size
from hanmed.formats.request import Records, Request
from hanmed.formats.tables import rows
from hanmed.formats.tables.sheet import Sheet, numbered

_FILLED_CELL = re.compile(rb'c r="([A-Z]+)(\d{1,9})"[^>/]*>')


def _check_extent(path: Path) -> None:
    """calamine holds a sheet as a full grid, so one stray far cell would take all the memory there is."""
    with zipfile.ZipFile(path) as archive:
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            columns, last_row = set[bytes](), 0
            with archive.open(name) as stream:
                for block in iter(partial(stream.read, 1 << 22), b""):
                    if cells := _FILLED_CELL.findall(block):
                        columns.update(letters for letters, _ in cells)
                        last_row = max(last_row, int(cells[-1][1]))
            width = max((sum((c - 64) * 26**n for n, c in enumerate(own[::-1])) for own in columns), default=0)
            if width * last_row > MAX_SHEET_CELLS:
                raise HanmedError(
                    f"{path}: a sheet spans {last_row:,} rows by {width:,} columns, over the limit of "
                    f"{MAX_SHEET_CELLS:,} cells. Delete its stray cells, or save it as CSV."
                )


def _cell(value: Any) -> Any:
    # Excel has only floats, but a record number is 123 and not 123.0.
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def _sheet(source: CalamineWorkbook, about: SheetMetadata, request: Request) -> Sheet:
    grid = source.get_sheet_by_name(about.name, load_merged_cells=False)
    cells = grid.to_python(skip_empty_area=False, preserve_errors=True)
    request.expect(len(cells[1:]))
    lines = numbered(list(map(_cell, row)) for row in cells)
    return Sheet(about.name, lines, hidden=about.visible != SheetVisibleEnum.Visible)


def read(request: Request) -> Records:
    path = request.path
    check_size(path)
    try:
        if zipfile.is_zipfile(path):
            check_unpacked_size(path)
            _check_extent(path)
        # From a stream, calamine goes by the content: hospital systems often misname .xls and .xlsx.
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as source:
            book = [_sheet(source, s, request) for s in source.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    except (CalamineError, EOFError, NotImplementedError, zipfile.BadZipFile, zlib.error):
        raise HanmedError(
            f"{path}: damaged, password-protected or not an Excel workbook. Open it and save it as .xlsx."
        ) from None
    return rows.documents(book, request)
