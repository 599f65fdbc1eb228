"""CSV and TSV, and the text files that are tables."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from datetime import datetime
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.formats.limits import MAX_LINE_CHARACTERS
from hanmed.formats.order import Order
from hanmed.formats.request import Records, Request
from hanmed.formats.tables import rows
from hanmed.formats.tables.cells import (
    TEXT_KINDS,
    is_like_a_heading,
    is_medical,
    is_prose,
    is_value,
    kind_of,
    names_text,
)
from hanmed.formats.tables.columns import ResultColumns
from hanmed.formats.tables.flat import FlatTable
from hanmed.formats.tables.header import HEADER_WITHIN
from hanmed.formats.tables.sheet import Line, Sheet, filled
from hanmed.formats.text import UNDECODED, count_lines, read_lines
from hanmed.formats.values import cell_text

_SEPARATORS = "\t,;|"
_SAMPLE_LINES = 200
_END_OF_FILE = "\x1a"  # as DOS marked it
# What a spreadsheet would run. A signed number, or a result such as ++ or +/-, is none.
_FORMULA = re.compile(r"\s*(?:[=＝]|[-+@](?![-+/\s]*$|[\d.,]+%?$))")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # how exports make Excel keep an id's zeros
_TRAILING_EMPTY = frozenset(("", " "))


def _table(lines: Sequence[str], separator: str) -> list[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    return [row for row in csv.reader(lines, delimiter=separator) if any(row)]


def _shape(lines: Sequence[str], separator: str) -> tuple[tuple[bool, float], int]:
    """How well this separator makes a table of the lines, and that table's width."""
    table = _table(lines, separator)
    [(usual, agreeing)] = Counter(map(len, table)).most_common(1) or [(1, 0)]
    header = next((row for row in table[:HEADER_WITHIN] if len(row) > 1 and names_text(row)), None)
    # Exports often leave off a row's empty last cells, so the header can be wider than most rows.
    width = len(header) if header else max([usual, *(len(row) for row in table[:1])])
    if header is None and table and len(table[0]) == 1 and names_text(table[0]):
        return (False, 0.0), 1
    return (header is not None, agreeing / len(table) if usual > 1 and 2 * agreeing > len(table) else 0.0), width


def _lists_patients(table: list[list[str]]) -> bool:
    width = Counter(map(len, table)).most_common(1)[0][0]
    top = next(at for at, row in enumerate(table) if len(row) >= width)
    first, *body = table[top:]
    is_regular = width > 1 and bool(body) and sum(len(row) == width for row in body) >= 0.6 * len(body)
    # One report may hold a table too, or be a form with its headings down the side.
    if not is_regular or any(is_medical(cell) for row in table[:top] for cell in row):
        return False
    if any(kind_of(row[0]) in TEXT_KINDS for row in body):
        return False
    is_headed = 2 * sum(map(is_like_a_heading, first)) > len(filled(first)) and not any(map(is_prose, first))
    return is_headed or all(is_value(row[0]) and len(row[0]) > 2 for row in table[top:] if len(row) == width)


def looks_like(path: Path) -> bool:
    """Whether a .txt file is a table, as Excel's "Unicode Text" is."""
    sample = list(islice(read_lines(path), _SAMPLE_LINES))
    tables = (_table(sample, separator) for separator in _SEPARATORS if any(separator in line for line in sample))
    return any(table and _lists_patients(table) for table in tables)


def _outline(cell: str) -> str:
    """The same for two ids of one series."""
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", cell.strip(' "')))


def _swallows_rows(lines: Sequence[str], separator: str, width: int) -> bool:
    """Whether a cell that seems quoted over these lines is really several rows between two stray quotation marks."""
    first, *later = (line.rstrip("\r\n").split(separator) for line in lines)
    own = first[0].strip(' "')
    if width < 2 or len(first) < width or is_prose(own) or is_medical(own):
        return False

    def is_a_row(cells: list[str]) -> bool:
        other = cells[0].strip(' "')
        if len(cells) < width or _outline(other) != _outline(own):
            return False
        if own.isdecimal() and len(own) < 3:  # a report numbers its own items too
            return other == str(int(own) + 1) and '"1' not in first
        return any(map(str.isdigit, own)) or (len(cells) == width and len(other) < 5 and not is_medical(other))

    return any(map(is_a_row, later))


class _Rereadable:
    """Lines for a CSV reader, of which those after a damaged row's first can be read again."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines, self._again = lines, deque[str]()
        self.taken: list[str] = []

    def __iter__(self) -> "_Rereadable":
        return self

    def __next__(self) -> str:
        self.taken.append(self._again.popleft() if self._again else next(self._lines))
        return self.taken[-1]

    def keep_only_the_first(self) -> None:
        self._again.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]


def _parsed(path: Path, source: _Rereadable, separator: str, width: int, number: int) -> Iterator[Line]:
    reader = csv.reader(source, delimiter=separator, strict=True)
    for at in count():
        number += len(source.taken)
        source.taken.clear()
        try:
            if (cells := next(reader)) == [_END_OF_FILE]:
                continue
            has_stray_quote = len(source.taken) > 1 and _swallows_rows(source.taken, separator, width)
        except StopIteration:
            return
        except csv.Error:
            has_stray_quote = True
        if has_stray_quote:
            source.keep_only_the_first()
            cells, cause = (
                source.taken[0].rstrip("\r\n").split(separator),
                "a quotation mark is not closed, or not doubled",
            )
        elif UNDECODED.search("," + ",".join(cells)):
            cause = "a character is cut or damaged, or in another encoding than the rest of the file"
        elif not _TRAILING_EMPTY.issuperset(cells[width:]):
            cause = (
                f"{len(cells)} cells, where the table has {width}. Put quotation marks around a cell with {separator!r}"
            )
        else:
            if '="' in source.taken[0]:
                cells = [match[1] if (match := _TEXT_FORMULA.fullmatch(cell)) else cell for cell in cells]
            yield Line(at, (cells + [""] * width)[:width], None, max(width - len(cells), 0), number)
            continue
        cells[width - 1 :] = [separator.join(cells[width - 1 :])]
        yield Line(at, cells, HanmedError(f"{path}, line {number}: {cause}."))


def _lines(path: Path) -> Iterator[Line]:
    source = read_lines(path)
    sample = list(islice(source, _SAMPLE_LINES))
    separators = _SEPARATORS
    declared = re.fullmatch(r"sep=(.)\s*", sample[0]) if sample else None  # Excel's own way of saying it
    if declared:
        separators, sample = declared[1], sample[1:]
    shapes = {separator: _shape(sample, separator) for separator in separators}
    separator = max(shapes, key=lambda separator: shapes[separator][0])
    fit, width = shapes[separator]
    if not any(fit):  # one column, whose text may hold any separator
        separator, width = "\uffff", 1
    return _parsed(path, _Rereadable(chain(sample, source)), separator, width, 2 if declared else 1)


def read(request: Request) -> Records:
    request.expect(count_lines(request.path) - 1)
    return rows.documents([Sheet(request.path.stem, _lines(request.path))], request)


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return "'" + value if value and _FORMULA.match(value) else value
    return "" if value is None else str(value) if isinstance(value, datetime) else cell_text(value)


def write(table: Iterable[Sequence[Any]], path: Path, *, separator: str = ",", for_excel: bool = True) -> None:
    """Excel reads a file as UTF-8 only if it starts with a byte order mark."""
    with path.open(
        "w", encoding="utf-8-sig" if for_excel else "utf-8", errors="backslashreplace", newline=""
    ) as stream:
        writer = csv.writer(stream, delimiter=separator)
        writer.writerows(map(_cell, row) for row in table)


def write_results(documents: Iterable[Document], order: Order) -> None:
    with closing(FlatTable(order.path.parent, documents, chinese=order.chinese)) as table:
        write(table.with_results(ResultColumns(order)), order.path, separator="\t" if order.format == "tsv" else ",")


def write_export(documents: Iterable[Document], order: Order) -> None:
    """The folder of tables that a task makes for another program."""
    if not (export := order.task.exports.get(order.format)):
        raise HanmedError(f"--to {order.format} is not for this model's labels.")
    order.path.mkdir()
    for name, table in export(documents):
        write(table, order.path / name, for_excel=False)
