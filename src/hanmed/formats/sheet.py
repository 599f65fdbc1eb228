"""A table in memory, whatever file it came from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

HAN = re.compile("[\u4e00-\u9fff]")


@dataclass(eq=False)
class Sheet:
    """A grid of cells, with "" for an empty one. A sheet without `text_columns` holds no records."""

    name: str
    rows: list[list[Any]]
    hidden: bool = False
    header: int | None = None
    headings: list[str] = field(default_factory=list)
    text_columns: list[int] = field(default_factory=list)

    def body(self) -> Iterator[tuple[int, list[Any]]]:
        """The rows under the header that are not blank, each with its index."""
        first = 0 if self.header is None else self.header + 1
        return ((at, row) for at, row in enumerate(self.rows) if at >= first and count_filled(row))


class Row(NamedTuple):
    book: Sequence[Sheet]
    sheet: Sheet
    at: int


def count_filled(row: list[Any]) -> int:
    return sum(1 for cell in row if not isinstance(cell, str) or cell.strip())


def unique_name(name: str, taken: Sequence[str]) -> str:
    numbered = (f"{name} ({number})" for number in count(2))
    return name if name not in taken else next(other for other in numbered if other not in taken)
