"""The columns that results add to one of the user's own worksheets."""

import pickle
import re
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path

from lxml import etree

from hanmed.core.errors import HanmedError
from hanmed.formats.tables.sheet import Sheet, column_letters
from hanmed.formats.xlsx.package import COLUMN_LIMIT, Element, columns_of, position, sibling_tag
from hanmed.formats.xlsx.styles import Styles, child_in_order

CELL_LIMIT = 32_767
RESULT_WIDTH = 18

_BEFORE_THE_ROWS = ("sheetPr", "dimension", "sheetViews", "sheetFormatPr", "cols")
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_HELD_ROWS = 1000
_HEADING, _TO_REVIEW, _PLAIN = range(3)


def _corners(reference: str) -> tuple[tuple[int, int], tuple[int, int]]:
    first, _, last = reference.partition(":")
    return position(first), position(last or first)


class Additions:
    """Results wait in the file `spool` until the workbook is written. Rows must be added from top to bottom."""

    def __init__(self, sheet: Sheet, headings: list[str], spool: Path) -> None:
        self._headings, self._spool = headings, spool
        self._header = sheet.header.at if sheet.header else None
        self._first = max(
            [sheet.width, *(merge.right + 1 for merge in sheet.look.merges if merge.right < COLUMN_LIMIT - 1)]
        )
        self._last = self._first + len(headings) - 1
        if self._last >= COLUMN_LIMIT:
            raise HanmedError(
                f"{sheet.place}: no room for the results within Excel's {COLUMN_LIMIT:,} columns. Write .jsonl instead."
            )
        self._held = [] if self._header is None else [(self._header, headings, _HEADING)]
        self._waiting = self._spooled()
        self._next: tuple[int, list[str], int] | None = None

    def add(self, at: int, cells: list[str], *, to_review: bool) -> None:
        if any(len(cell) > CELL_LIMIT for cell in cells):
            raise HanmedError(
                f"Row {at + 1} is past Excel's limit of {CELL_LIMIT:,} characters in a cell. Write .jsonl instead."
            )
        self._held.append((at, cells, _TO_REVIEW if to_review else _PLAIN))
        if len(self._held) == _HELD_ROWS:
            self.save()

    def save(self) -> None:
        with self._spool.open("ab") as stream:
            pickle.dump(self._held, stream)
        self._held = []

    def _spooled(self) -> Iterator[tuple[int, list[str], int]]:
        self.save()
        with self._spool.open("rb") as stream:
            while stream.peek(1):
                yield from pickle.load(stream)

    def extend_row(self, at: int, row: Element, styles: Styles) -> None:
        while not self._next or self._next[0] < at:
            self._next = next(self._waiting, (1 << 30, [], _PLAIN))
        own, texts, kind = self._next
        if own != at:
            return
        style = {_HEADING: styles.heading, _TO_REVIEW: styles.to_review}.get(kind)
        row.attrib.pop("spans", None)
        beyond = []
        for column, cell in list(columns_of(row)):
            if column >= self._first:  # it is blank, with a style at most
                cell.set("r", f"{column_letters(column)}{at + 1}")
                row.remove(cell)
                beyond += [cell] if column > self._last else []
        tags = [sibling_tag(row, name) for name in ("c", "is", "t")]
        for column, text in enumerate(texts, self._first):
            if not (text or style):
                continue
            cell = etree.SubElement(row, tags[0], r=f"{column_letters(column)}{at + 1}", s=style or "0")
            if text:
                cell.set("t", "inlineStr")  # always a string, never a formula
                content = etree.SubElement(etree.SubElement(cell, tags[1]), tags[2], {_SPACE: "preserve"})
                content.text = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
        row.extend(beyond)

    def _widened(self, element: Element) -> bool:
        """Take our columns into a filter or table beside them, so that sorting it keeps each result in its row."""
        (top, left), (bottom, right) = _corners(element.get("ref"))
        if is_beside := self._header is not None and top <= self._header <= bottom and right >= self._first - 1 >= left:
            last = column_letters(max(right, self._last))
            element.set("ref", f"{column_letters(left)}{top + 1}:{last}{bottom + 1}")
        return is_beside

    def extend_table(self, table: Element) -> None:
        (top, _), (_, right) = _corners(table.get("ref"))
        if (top, right) != (self._header, self._first - 1) or table.get("tableType") or not self._widened(table):
            return
        for own in table.iterfind("{*}autoFilter"):
            self._widened(own)
        columns = table.find("{*}tableColumns")
        for id, name in enumerate(self._headings, max(int(column.get("id")) for column in columns) + 1):
            etree.SubElement(columns, sibling_tag(columns, "tableColumn"), id=str(id), name=name)
        columns.set("count", str(len(columns)))

    def extend_sheet(self, root: Element, last_row: int) -> None:
        self._waiting = iter(())  # which closes the spool
        for dimension in root.iterfind("{*}dimension"):
            dimension.set("ref", f"A1:{column_letters(self._last)}{last_row + 1}")
        for own in root.iterfind("{*}autoFilter[@ref]"):
            self._widened(own)
        columns, first, last = child_in_order(root, "cols", _BEFORE_THE_ROWS), self._first + 1, self._last + 1
        kept = [
            etree.Element(
                sibling_tag(root, "col"), min=str(first), max=str(last), width=str(RESULT_WIDTH), customWidth="1"
            )
        ]
        for column in columns.iterfind("{*}col"):
            low, high = int(column.get("min")), int(column.get("max"))
            for start, end in ((low, min(high, first - 1)), (max(low, last + 1), high)):
                if start <= end:
                    kept.append(deepcopy(column))
                    kept[-1].attrib.update({"min": str(start), "max": str(end)})
        columns[:] = sorted(kept, key=lambda column: int(column.get("min")))
