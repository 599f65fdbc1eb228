"""A table as it is read, whatever file it comes from."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, NamedTuple

from hanmed.core.errors import HanmedError

HAN = re.compile("[\u4e00-\u9fff]")
_TOP_ROWS = 230


class Uncalculated(str):
    """The empty cell of a formula that was saved without its value."""


class Line(NamedTuple):
    """A row's index and cells, with "" for an empty one. A damaged row has its error too."""

    at: int
    cells: list[Any]
    error: HanmedError | None = None
    missing: int = 0  # how many of the last cells a CSV line left off
    number: int | None = None  # its line in a text file


class Merge(NamedTuple):
    """Rows and columns, the last ones included."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Look:
    """What a file says of a sheet beside its values."""

    hidden: bool = False
    merges: list[Merge] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    number_formats: dict[tuple[int, int], str] = field(default_factory=dict)
    package: Path | None = None  # the .xlsx file that the sheet is in, and that can be given back whole


class Sheet:
    """Its rows stream past once. Only the first are kept, to find the header and the text by."""

    def __init__(self, name: str, lines: Iterable[Line], look: Look | None = None) -> None:
        self.name, self.look = name, look or Look()
        self.place = name  # how a message names it
        self._rest = (line for line in lines if line.error or filled(line.cells))
        self._first = list(islice(self._rest, _TOP_ROWS))
        self.width = max((len(line.cells) for line in self._first if not line.error), default=0)
        self.top = [self._padded(line) for line in self._first if not line.error]
        self.header: Line | None = None  # its last row
        self.titles: list[Any] = []  # the header's cell over each column
        self.headings: list[str] = []  # a distinct name for each column
        self.text_columns: list[int] = []  # none if the sheet holds no records
        self.is_unclear = False  # its user has to name the text columns
        self.other_text: list[int] = []  # the columns that have text, and are not read
        self.watched: list[int] = []  # the unknown columns that have no text in the first rows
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
    """Where a record came from. `before` holds the rows above it that start no record, such as the header."""

    book: Sequence[Sheet]
    sheet: Sheet
    line: Line
    before: list[Line]
    cells: list[Any]  # the line's, with those that are merged into it

    @property
    def hidden_headings(self) -> list[str]:
        return [self.sheet.headings[at] for at in sorted(self.sheet.look.hidden_columns) if at < self.sheet.width]


def numbered(rows: Iterable[list[Any]]) -> Iterator[Line]:
    return (Line(at, cells) for at, cells in enumerate(rows))


def filled(cells: Iterable[Any]) -> list[Any]:
    return [cell for cell in cells if type(cell) is not str or cell.strip()]


def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def unique_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Each name, with a number if it is taken or repeats."""
    used, uses, found = set(taken), Counter[str](), []
    for name in names:
        unique = name
        while unique in used:
            uses[name] += 1
            unique = f"{name} ({uses[name] + 1})"
        used.add(unique)
        found.append(unique)
    return found


def unique_name(name: str, taken: Iterable[str]) -> str:
    return unique_names([name], taken)[0]


def sheet_name(wanted: str, taken: set[str]) -> str:
    """A name that Excel allows, of at most 31 UTF-16 units. It is not `taken` in any case, and is added there."""
    allowed = re.sub(r"[\[\]:*?/\\\x00-\x1f]|^'|'$", "_", wanted).encode("utf-16-le", "replace")
    for number in count(1):
        suffix = f" ({number})" if number > 1 else ""
        name = (allowed[: 2 * (31 - len(suffix))].decode("utf-16-le", "ignore").rstrip("'") or "_") + suffix
        if name.lower() not in taken:
            break
    taken.add(name.lower())
    return name
