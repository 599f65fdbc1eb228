"""Word documents: one record, unless a table in it lists many."""

import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.table import Table

from hanmed.core.document import Document
from hanmed.errors import HanmedError
from hanmed.formats.limits import MAX_WHOLE_FILE_BYTES, check_unpacked_size
from hanmed.formats.request import Records, Request
from hanmed.formats.tables import rows
from hanmed.formats.tables.layout import is_prose, names_text
from hanmed.formats.tables.sheet import Sheet, numbered


def _grid(table: Table) -> list[list[str]]:
    """A merged cell's text stands in its first place only."""
    seen: set[Any] = set()

    def text(cell: Any) -> str:
        is_new = cell._tc not in seen
        seen.add(cell._tc)
        return "\n".join(_lines(cell)).strip() if is_new else ""

    return [list(map(text, row.cells)) for row in table.rows]


def _lines(container: Any) -> Iterator[str]:
    for block in container.iter_inner_content():
        if isinstance(block, Table):
            yield from ("\t".join(filter(None, row)) for row in _grid(block))
        else:
            # Paragraph.text would leave out what was inserted with Track Changes on.
            yield "".join(
                run.text
                for run in block._p.xpath(".//w:r[not(ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])]")
            )


def _lists_records(grid: list[list[str]]) -> bool:
    """A header over two or more reports. A form, with 检查所见 beside its text, is one report."""
    is_header = bool(grid) and sum(map(bool, grid[0])) > 1 and names_text(grid[0])
    return is_header and sum(any(map(is_prose, row)) for row in grid[1:]) > 1


def read(request: Request) -> Records:
    try:
        check_unpacked_size(request.path, MAX_WHOLE_FILE_BYTES)
        source = docx.Document(str(request.path))
        lists = [grid for grid in map(_grid, source.tables) if _lists_records(grid)]
        text = "\n".join(_lines(source)).strip()
    except (EOFError, KeyError, OpcError, SyntaxError, ValueError, zipfile.BadZipFile, zlib.error):
        raise HanmedError(f"{request.path}: damaged, password-protected or not a Word .docx file.") from None
    if lists:
        yield from rows.documents([Sheet(f"Table {n}", numbered(grid)) for n, grid in enumerate(lists, 1)], request)
    elif text:
        yield Document(text, id=request.name)
    else:
        raise HanmedError(f"{request.path}: no text. If it holds a scan, run OCR on it first.")
