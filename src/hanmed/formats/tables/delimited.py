"""CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from hanmed.errors import HanmedError
from hanmed.formats.limits import MAX_LINE_CHARACTERS
from hanmed.formats.records import cell_text
from hanmed.formats.request import Records, Request
from hanmed.formats.tables import rows
from hanmed.formats.tables.layout import names_text
from hanmed.formats.tables.sheet import Line, Sheet
from hanmed.formats.text import UNDECODED, count_lines, read_lines

_SEPARATORS = "\t,;|"
_SAMPLE_LINES = 200
# What a spreadsheet would run. A signed number, or a result such as ++ or +/-, is none.
_FORMULA = re.compile(r"\s*(?:[=＝]|[-+@](?![-+/\s]*$|[\d.,]+%?$))")
_TRAILING_EMPTY = frozenset(("", " "))


def _shape(lines: Sequence[str], separator: str) -> tuple[tuple[bool, float], int]:
    """How well this separator makes a table of the lines, and that table's width."""
    table = [row for row in csv.reader(lines, delimiter=separator) if any(row)]
    [(usual, agreeing)] = Counter(map(len, table)).most_common(1) or [(1, 0)]
    header = next((row for row in table[:30] if len(row) > 1 and names_text(row)), None)
    # Exports often leave off a row's empty last cells, so the header can be wider than most rows.
    width = len(header) if header else max([usual, *(len(row) for row in table[:1])])
    if header is None and table and len(table[0]) == 1 and names_text(table[0]):
        return (False, 0.0), 1
    return (header is not None, agreeing / len(table) if usual > 1 and 2 * agreeing > len(table) else 0.0), width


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
    reader = csv.reader(chain(sample, source), delimiter=separator, strict=True)
    for at in count():
        first = reader.line_num + 1 + bool(declared)
        try:
            if (cells := next(reader, None)) is None:
                return
        except csv.Error:
            lost = reader.line_num + bool(declared)
            place = f"lines {first} to {lost}" if lost > first else f"line {first}"
            yield Line(at, [], HanmedError(f"{path}, {place}: a quotation mark is not closed, or not doubled."))
            continue
        cause = None
        if UNDECODED.search("," + ",".join(cells)):
            cause = "damaged, or in another encoding than the start of the file"
        elif not _TRAILING_EMPTY.issuperset(cells[width:]):
            cause = (
                f"{len(cells)} cells, where the table has {width}. Put quotation marks around a cell with {separator!r}"
            )
        yield (
            Line(at, cells, HanmedError(f"{path}, line {first}: {cause}."))
            if cause
            else Line(at, (cells + [""] * width)[:width])
        )


def read(request: Request) -> Records:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    request.expect(count_lines(request.path) - 1)
    return rows.documents([Sheet(re.sub(r"[\[\]:*?/\\']", "_", request.path.stem)[:31], _lines(request.path))], request)


def _cell(value: Any) -> str:
    text = "" if value is None else str(value) if isinstance(value, datetime) else cell_text(value)
    return "'" + text if isinstance(value, str) and _FORMULA.match(text) else text


def write(table: Iterable[Sequence[Any]], path: Path, *, separator: str = ",", for_excel: bool = True) -> None:
    """Excel reads a file as UTF-8 only if it starts with a byte order mark."""
    with path.open(
        "w", encoding="utf-8-sig" if for_excel else "utf-8", errors="backslashreplace", newline=""
    ) as stream:
        writer = csv.writer(stream, delimiter=separator)
        writer.writerows(map(_cell, row) for row in table)
