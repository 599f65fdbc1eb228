"""The tables that hospital systems save as .xls, although they are HTML or XML Spreadsheet 2003."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from hanmed.core.errors import HanmedError
from hanmed.formats.limits import MAX_SHEET_CELLS
from hanmed.formats.tables.cells import states_a_finding
from hanmed.formats.tables.numbers import as_shown
from hanmed.formats.tables.sheet import Line, Look, Merge, Sheet, numbered
from hanmed.formats.xlsx.package import COLUMN_LIMIT

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_ZEROS = re.compile(r"""mso-number-format\s*:\s*['"]?(0{2,30})(?![.\\0])""")


class _Cell(NamedTuple):
    value: Any
    rows: int = 1
    columns: int = 1
    column: int | None = None  # if the file states it
    hidden: bool = False


def _count(written: str | None, default: int) -> int:
    return int(written) if written and written.isdecimal() and len(written) < 8 else default


def _sheet(name: str, rows: Iterable[tuple[int, list[_Cell]]], look: Look, path: Path) -> Sheet:
    """Puts each cell in its column, past those that are merged down from above."""
    lines: list[Line] = []
    covered_until: dict[int, int] = {}
    width = 0
    for at, row in rows:
        cells: list[Any] = []
        for cell in row:
            while len(cells) < min(cell.column or 0, COLUMN_LIMIT) or covered_until.get(len(cells), -1) >= at:
                cells.append("")
            left = len(cells)
            cells += [cell.value, *[""] * (min(cell.columns, COLUMN_LIMIT) - 1)]
            if cell.rows > 1 or cell.columns > 1:
                look.merges.append(Merge(at, left, at + cell.rows - 1, len(cells) - 1))
                covered_until |= dict.fromkeys(range(left, len(cells)), at + cell.rows - 1)
            if cell.hidden:
                look.hidden_columns.add(left)
            width = max(width, len(cells))
            if width > COLUMN_LIMIT or width * (len(lines) + 1) > MAX_SHEET_CELLS:
                raise HanmedError(
                    f"{path}: a sheet spans over {MAX_SHEET_CELLS:,} cells, or more columns than Excel has."
                )
        lines.append(Line(at, cells))
    return Sheet(name, (line._replace(cells=line.cells + [""] * (width - len(line.cells))) for line in lines), look)


def _html_cell(cell: Any) -> _Cell:
    for element in cell.iter():
        element.text, element.tail = (
            part and re.sub(r"[ \t\r\n]+", " ", part) for part in (element.text, element.tail)
        )
        if element.tag == "input" and element.get("type", "text").lower() == "text":
            element.text = element.get("value")
        if element.tag in ("br", "p", "div", "li", "tr") and element is not cell:
            element.tail = "\n" + (element.tail or "")
    text = "".join(cell.itertext()).replace("\xa0", " ").strip()
    rows, columns = (max(_count(cell.get(key), 1), 1) for key in ("rowspan", "colspan"))
    style = cell.get("style", "")
    if (zeros := _ZEROS.search(style)) and text.isdecimal():
        text = text.zfill(len(zeros[1]))
    return _Cell(text, rows, columns, hidden=bool(_HIDDEN.search(style)))


def _html_sheets(content: bytes, path: Path) -> list[Sheet]:
    root = etree.fromstring(content, etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True))
    if root is None:
        return []
    etree.strip_elements(root, "style", "script", with_tail=False)
    own_rows = "tr | thead/tr | tbody/tr | tfoot/tr"

    def outermost(element: Any) -> Iterator[Any]:
        """A table of one row or one column that holds others only lays out the page."""
        for child in element:
            is_grid = child.tag == "table" and len(child.xpath(f"({own_rows})[count(td | th) > 1]")) > 1
            if is_grid or (child.tag == "table" and child.find(".//table") is None):
                yield child
            else:
                yield from outermost(child)

    tables = list(outermost(root))
    book = [
        _sheet(
            f"Table {number}" if len(tables) > 1 else path.stem,
            enumerate([_html_cell(cell) for cell in row.xpath("td | th")] for row in table.xpath(own_rows)),
            Look(),
            path,
        )
        for number, table in enumerate(tables, 1)
    ]
    for table in tables:
        table.clear(keep_tail=True)
    if book and (around := [[text.strip()] for text in root.itertext() if states_a_finding(text)]):
        book.append(Sheet("Around the table", numbered([["text"], *around])))
    return book


def _xml_cell(cell: Any, formats: dict[str, str]) -> _Cell:
    data = cell.find(f"{_SS}Data")
    value: Any = "" if data is None else "".join(data.itertext())
    with suppress(ValueError):
        if data is not None and data.get(f"{_SS}Type") == "Number":
            value = as_shown(float(value), formats.get(cell.get(f"{_SS}StyleID"), ""))
        elif data is not None and data.get(f"{_SS}Type") == "DateTime":
            value = datetime.fromisoformat(value)
    down, across, index = (_count(cell.get(f"{_SS}{key}"), 0) for key in ("MergeDown", "MergeAcross", "Index"))
    return _Cell(value, down + 1, across + 1, index - 1 if index else None)


def _indexed(elements: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    at = -1
    for element in elements:
        at = max(_count(element.get(f"{_SS}Index"), 0) - 1, at + 1)
        for _ in range(min(_count(element.get(f"{_SS}Span"), 0), COLUMN_LIMIT)):
            yield at, element
            at += 1
        yield at, element


def _xml_sheets(content: bytes, path: Path) -> Iterator[Sheet]:
    root = etree.fromstring(content, etree.XMLParser(encoding="utf-8", huge_tree=True, resolve_entities=False))
    formats = {
        style.get(f"{_SS}ID", ""): number.get(f"{_SS}Format", "")
        for style in root.iter(f"{_SS}Style")
        for number in style.iter(f"{_SS}NumberFormat")
    }
    for worksheet in root.iter(f"{_SS}Worksheet"):
        rows, columns = (list(_indexed(worksheet.iter(f"{_SS}{tag}"))) for tag in ("Row", "Column"))
        look = Look(hidden="Hidden" in (worksheet.findtext(".//{*}Visible") or ""))
        look.hidden_rows, look.hidden_columns = (
            {at for at, element in own if element.get(f"{_SS}Hidden") == "1"} for own in (rows, columns)
        )
        cells = ((at, [_xml_cell(cell, formats) for cell in row.iter(f"{_SS}Cell")]) for at, row in rows)
        yield _sheet(worksheet.get(f"{_SS}Name") or path.stem, cells, look, path)


def sheets(text: str, path: Path) -> list[Sheet]:
    content = text.lstrip().encode()
    try:
        is_xml = re.search(rb"<(?:\w+:)?Workbook\b", content[:2000]) and b"<html" not in content[:2000].lower()
        book = list(_xml_sheets(content, path)) if is_xml else _html_sheets(content, path)
    except etree.XMLSyntaxError as error:
        raise HanmedError(f"{path}, line {error.lineno}: damaged XML. Open it in Excel and save it as .xlsx.") from None
    if not book:
        raise HanmedError(f"{path}: a web page without a table. Open it in Excel and save it as .xlsx.")
    return book
