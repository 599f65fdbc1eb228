"""Word documents: one record, unless a table in it lists many."""

import zipfile
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import docx
from docx.opc.exceptions import OpcError
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.core.reasons import INCOMPLETE
from hanmed.formats.limits import MAX_WHOLE_FILE_BYTES, check_unpacked_size
from hanmed.formats.request import Records, Request
from hanmed.formats.tables import rows
from hanmed.formats.tables.cells import (
    TEXT_KINDS,
    Kind,
    is_medical,
    is_prose,
    is_value,
    kind_of,
    names_text,
    states_a_finding,
)
from hanmed.formats.tables.dates import read_date
from hanmed.formats.tables.header import is_header
from hanmed.formats.tables.sheet import Look, Merge, Sheet, filled, numbered

_PARAGRAPH, _TABLE, _ROW, _CELL = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc"))
# Paragraph.text would leave out what was inserted with Track Changes on, and what stands in a content control.
_RUNS = (
    ".//w:r[not(ancestor::w:moveFrom or ancestor::*[local-name()='Fallback']"
    " or ancestor::w:sdt/w:sdtPr/w:showingPlcHdr)]"
)
_QUARTER_OF_A_PAGE = 7_560_000 * 10_692_000 // 4  # of A4, in Word's units
_WIDEST_SPAN = 64  # Word's own limit


class _Table(NamedTuple):
    grid: list[list[str]]  # a merged cell's text stands in its first place only
    merges: list[Merge]


def _children(element: Any, *tags: str) -> Iterator[Any]:
    """Those with these tags, through the content controls and revision marks around them."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in (_PARAGRAPH, _TABLE):
            yield from _children(child, *tags)


def _table(element: Any) -> _Table:
    grid: list[list[str]] = []
    merges: list[Merge] = []
    open_merges: dict[int, int] = {}  # for a column, its place in `merges`
    for at, row in enumerate(_children(element, _ROW)):
        cells = [""] * min(row.grid_before, _WIDEST_SPAN)
        for cell in _children(row, _CELL):
            left, span = len(cells), min(cell.grid_span, _WIDEST_SPAN)
            if cell.vMerge == "continue" and left in open_merges:
                merges[open_merges[left]] = merges[open_merges[left]]._replace(bottom=at)
            elif cell.vMerge or span > 1:
                open_merges[left] = len(merges)
                merges.append(Merge(at, left, at, left + span - 1))
            cells += [_text(_blocks(cell)), *[""] * (span - 1)]
        grid.append(cells)
    return _Table(grid, [merge for merge in merges if (merge.top, merge.left) != (merge.bottom, merge.right)])


def _run_text(run: Any) -> str:
    """With the choice of an old drop-down field, and the Symbol font's multiplication sign."""
    text: str = run.text
    if not text:
        for choices in run.xpath("w:fldChar/w:ffData/w:ddList"):
            chosen = choices.find(qn("w:result"))
            entries = [entry.get(qn("w:val")) for entry in choices.iterfind(qn("w:listEntry"))]
            text = "".join(entries[0 if chosen is None else int(chosen.get(qn("w:val"))) :][:1])
    return text + "×" * sum(sign.get(qn("w:char"), "").upper().endswith("B4") for sign in run.iterfind(qn("w:sym")))


def _blocks(container: Any) -> list[str | _Table]:
    return [
        _table(block) if block.tag == _TABLE else "".join(map(_run_text, block.xpath(_RUNS)))
        for block in _children(container, _PARAGRAPH, _TABLE)
    ]


def _text(blocks: list[str | _Table]) -> str:
    lines = (
        [block] if isinstance(block, str) else ("\t".join(filter(None, row)) for row in block.grid) for block in blocks
    )
    return "\n".join(line for own in lines for line in own).strip()


def _lists_records(table: _Table, *, is_among_findings: bool) -> bool:
    """A header over two or more reports. A form is one report, and so is a summary with a table of its tests."""
    top = next((at for at, row in enumerate(table.grid[:3]) if len(filled(row)) > 1), None)
    if top is None:
        return False
    has_ids = all(
        row and len(row[0]) > 1 and is_value(row[0]) and not read_date(row[0]) for row in table.grid[top + 1 :]
    )
    if not is_header(header := table.grid[top]):  # unless it goes on from the table before
        return has_ids and len(table.grid) > top + 1 and all(any(map(is_medical, row)) for row in table.grid[top:])
    body, kinds = table.grid[top + 1 :], list(map(kind_of, header))
    if any(row and kind_of(row[0]) in TEXT_KINDS for row in body):
        return False
    names_patients = (has_ids and header[0] != "序号") or any(
        kind is Kind.PERSON and cell != "序号" for kind, cell in zip(kinds, header, strict=True)
    )
    reports = sum(any(is_prose(cell) or is_medical(cell) for cell in row) for row in body)
    return reports > 1 and (names_patients or (names_text(header) and not is_among_findings))


def _has_unread_parts(body: Any) -> bool:
    sizes = (int(own.get("cx", 0)) * int(own.get("cy", 0)) for own in body.xpath(".//*[.//pic:pic]/wp:extent"))
    return any(size >= _QUARTER_OF_A_PAGE for size in sizes) or bool(body.xpath(".//w:altChunk | .//w:object"))


def read(request: Request) -> Records:
    path = request.path
    try:
        check_unpacked_size(path, MAX_WHOLE_FILE_BYTES)
        source = docx.Document(str(path))
        blocks, has_unread_parts = _blocks(source.element.body), _has_unread_parts(source.element.body)
        for relation in source.part.rels.values():
            if relation.reltype.endswith(("/footnotes", "/endnotes", "/header", "/footer", "/comments")):
                aside = _text(_blocks(parse_xml(relation.target_part.blob))).splitlines()
                blocks += (line for line in aside if states_a_finding(line))
    except (EOFError, KeyError, OpcError, SyntaxError, ValueError, zipfile.BadZipFile, zlib.error):
        raise HanmedError(f"{path}: damaged, password-protected or not a Word .docx file.") from None
    has_findings = any(is_medical(block) for block in blocks)
    lists = [b for b in blocks if isinstance(b, _Table) and _lists_records(b, is_among_findings=has_findings)]
    text = _text([block for block in blocks if not any(block is own for own in lists)])
    if not (lists or text):
        raise HanmedError(f"{path}: no text. If it holds a scan, run OCR on it first.")
    if has_unread_parts:
        yield HanmedError(
            f"{path}: a large picture or an embedded file in it was not read. If it is a scan, run OCR on it first."
        )
    if lists:
        book = [
            Sheet(f"Table {n}", numbered(table.grid), Look(merges=table.merges)) for n, table in enumerate(lists, 1)
        ]
        yield from rows.documents(book, request)
    if not lists or any(map(is_medical, text.splitlines())):
        yield Document(text, id=request.name, gap=INCOMPLETE if has_unread_parts else None)
    elif text:
        request.tell(f"{path}: the paragraphs around its table were not read, since they state no finding.")
