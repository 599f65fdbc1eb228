"""Reads Excel workbooks."""

import zipfile
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetMetadata, SheetTypeEnum, SheetVisibleEnum

from hanmed.errors import HanmedError
from hanmed.formats.sheet import Sheet

MAX_UNPACKED_BYTES = 2 << 30


def _cell(value: Any) -> Any:
    # Excel has only floats, but a record number is 123 and not 123.0.
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def _sheet(source: CalamineWorkbook, about: SheetMetadata) -> Sheet:
    grid = source.get_sheet_by_name(about.name, load_merged_cells=False)
    rows = [list(map(_cell, row)) for row in grid.to_python(skip_empty_area=False, preserve_errors=True)]
    return Sheet(about.name, rows, hidden=about.visible != SheetVisibleEnum.Visible)


def read(path: Path) -> list[Sheet]:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise HanmedError(f"{path}: unpacks to more than 2 GiB. Split it into smaller workbooks.")
        # From a stream, calamine goes by the content: hospital systems often misname .xls and .xlsx.
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as source:
            return [_sheet(source, s) for s in source.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    except (CalamineError, zipfile.BadZipFile):
        raise HanmedError(
            f"{path}: damaged, password-protected or not an Excel workbook. Open it and save it as .xlsx."
        ) from None
