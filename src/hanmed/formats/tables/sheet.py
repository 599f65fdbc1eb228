"""A table as it is read, whatever file it comes from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

from hanmed.errors import HanmedError

HAN = re.compile("[\u4e00-\u9fff]")
_TOP_ROWS = 230


class Line(NamedTuple):
    """A row's index and cells, with "" for an empty one. A damaged row has its error too."""

    at: int
    cells: list[Any]
    error: HanmedError | None = None


class Sheet:
    """Its rows stream past once. Only the first are kept, to find the header and the text by."""

    def __init__(self, name: str, lines: Iterable[Line], *, hidden: bool = False) -> None:
        self.name, self.hidden = name, hidden
        self._rest = (line for line in lines if line.error or count_filled(line.cells))
        self._first = [line for _, line in zip(range(_TOP_ROWS), self._rest, strict=False)]
        self.width = max((len(line.cells) for line in self._first if not line.error), default=0)
        self.top = [self._padded(line) for line in self._first if not line.error]
        self.header: Line | None = None
        self.headings: list[str] = []
        self.text_columns: list[int] = []  # none if the sheet holds no records
        self.types: dict[str, Any] = {}  # the Arrow type of each heading, where the file states one
        self.after: list[Line] = []  # the rows after the last record

    def _padded(self, line: Line) -> Line:
        missing = self.width - len(line.cells)
        return line._replace(cells=line.cells + [""] * missing) if missing > 0 else line

    def is_body(self, line: Line) -> bool:
        return not self.header or line.at > self.header.at

    def lines(self) -> Iterator[Line]:
        """Every row that is not blank."""
        return map(self._padded, chain(self._first, self._rest))


class Row(NamedTuple):
    """Where a record came from. `before` holds the rows above it that are no records, such as the header."""

    book: Sequence[Sheet]
    sheet: Sheet
    line: Line
    before: list[Line]


def numbered(rows: Iterable[list[Any]]) -> Iterator[Line]:
    return (Line(at, cells) for at, cells in enumerate(rows))


def count_filled(row: list[Any]) -> int:
    return sum(1 for cell in row if not isinstance(cell, str) or cell.strip())


def unique_name(name: str, taken: Sequence[str]) -> str:
    others = (f"{name} ({number})" for number in count(2))
    return name if name not in taken else next(other for other in others if other not in taken)
