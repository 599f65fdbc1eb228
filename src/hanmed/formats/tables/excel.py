"""Reads Excel workbooks, and the other tables that hospital systems give their name."""

import io
import zipfile
import zlib
from typing import Any

from lxml import etree
from python_calamine import CalamineError, CalamineWorkbook, SheetMetadata, SheetTypeEnum, SheetVisibleEnum

from hanmed.core.errors import HanmedError
from hanmed.formats.limits import check_size, check_unpacked_size
from hanmed.formats.request import Records, Request
from hanmed.formats.tables import delimited, markup, rows
from hanmed.formats.tables.numbers import as_shown, id_pattern
from hanmed.formats.tables.sheet import Look, Merge, Sheet, numbered
from hanmed.formats.text import read_lines, read_text
from hanmed.formats.xlsx.package import Package
from hanmed.formats.xlsx.survey import Survey

_ZIP, _OLE = b"PK", b"\xd0\xcf\x11\xe0"
Grid = list[list[Any]]


def _grid(source: CalamineWorkbook, about: SheetMetadata) -> tuple[Grid, Look]:
    sheet = source.get_sheet_by_name(about.name)
    merges = [Merge(*first, *last) for first, last in sheet.merged_cell_ranges]
    cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    return cells, Look(about.visible != SheetVisibleEnum.Visible, merges)


def _add_old_formats(grids: dict[str, tuple[Grid, Look]], request: Request) -> None:
    """calamine gives an .xls file's values, but not its number formats or what is hidden."""
    import xlrd

    try:
        book = xlrd.open_workbook(request.path, formatting_info=True, logfile=io.StringIO(), ragged_rows=True)
        formats = [getattr(book.format_map.get(style.format_key), "format_str", "") or "" for style in book.xf_list]
        for name, (cells, look) in grids.items():
            sheet = book.sheet_by_name(name)
            look.hidden_rows = {at for at, row in sheet.rowinfo_map.items() if row.hidden}
            look.hidden_columns = {at for at, column in sheet.colinfo_map.items() if column.hidden}
            for at, row in enumerate(cells):
                for column in (column for column, cell in enumerate(row) if type(cell) in (int, float)):
                    code = formats[sheet.cell_xf_index(at, column)]
                    if id_pattern(code):
                        row[column] = as_shown(row[column], code)
                    elif code not in ("", "General"):
                        look.number_formats[at, column] = code
    except Exception:  # it raises anything, on files that other programs than Excel wrote
        request.tell(
            f"{request.path}: its number formats and hidden columns could not be read. To keep them, save it as .xlsx."
        )


def _workbook(request: Request, *, is_zip: bool) -> list[Sheet]:
    path, survey = request.path, None
    if is_zip:
        check_unpacked_size(path)
        with Package(path) as package:
            survey = Survey(package) if package.workbook.endswith(".xml") else None
    # From a stream, calamine goes by the content: hospital systems often misname .xls and .xlsx.
    with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as source:
        grids = {s.name: _grid(source, s) for s in source.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet}
    if not is_zip:
        _add_old_formats(grids, request)
    book = []
    for name, (cells, look) in grids.items():
        if survey:
            look.package, look.hidden_columns = path, survey.hidden_columns.get(name, set())
            survey.amend(name, cells)
        request.expect(len(cells[1:]))
        values = ([as_shown(cell) if type(cell) is float else cell for cell in row] for row in cells)
        book.append(Sheet(name, numbered(values), look))
    return book


def read(request: Request) -> Records:
    path = request.path
    check_size(path)
    with path.open("rb") as stream:
        start = stream.read(4)
    if not start.startswith((_ZIP, _OLE)):
        first = next((line.strip() for line in read_lines(path) if line.strip()), "")
        if first.startswith("MIME-Version"):
            raise HanmedError(f"{path}: a web archive, and no workbook. Open it in Excel and save it as .xlsx.")
        return (
            rows.documents(markup.sheets(read_text(path), path), request)
            if first.startswith("<")
            else delimited.read(request)
        )
    try:
        book = _workbook(request, is_zip=start.startswith(_ZIP))
    except (
        CalamineError,
        EOFError,
        KeyError,
        NotImplementedError,
        ValueError,
        etree.Error,
        zipfile.BadZipFile,
        zlib.error,
    ):
        raise HanmedError(
            f"{path}: damaged, password-protected or not an Excel workbook. Open it and save it as .xlsx."
        ) from None
    return rows.documents(book, request)
