"""Documents from any mix of sources as one table, whose columns are known only after the last."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from hanmed.core.document import Document
from hanmed.formats.tables.columns import ResultColumns
from hanmed.formats.tables.sheet import Row, unique_name


class FlatTable:
    """The rows wait in a nameless file in `scratch`, so that memory does not grow with them."""

    def __init__(self, scratch: Path, documents: Iterable[Document] = (), *, chinese: bool | None = None) -> None:
        self._id, self._text = ("编号", "原文") if chinese else ("id", "text")
        self._spool = tempfile.TemporaryFile(dir=scratch)  # noqa: SIM115
        self._count = 0
        self._last: dict[str, None] = {}  # the headings of loose text, which reads best after the other columns
        self.kinds: dict[str, set[type]] = {}  # the types of each heading's values
        self.types: dict[str, Any] = {}
        try:
            for document in documents:
                self.add(document)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with suppress(OSError):  # the full disk that stopped the job
            self._spool.close()

    def __len__(self) -> int:
        return self._count

    def add(self, document: Document) -> None:
        if isinstance(row := document.origin, Row):
            cells = dict(zip(row.sheet.headings, (None if c == "" else c for c in row.cells), strict=True))
            self.types |= row.sheet.types
        else:
            text = unique_name(self._text, list(document.meta))
            cells = {unique_name(self._id, list(document.meta)): document.id, **document.meta, text: document.text}
            self._last[text] = None
        for heading, value in cells.items():
            self.kinds.setdefault(heading, set()).add(type(value))
        pickle.dump((cells, replace(document, text="", meta={}, origin=None)), self._spool)
        self._count += 1

    @property
    def headings(self) -> list[str]:
        return sorted(self.kinds, key=self._last.__contains__) or [self._id, self._text]

    def __iter__(self) -> Iterator[tuple[list[Any], Document]]:
        """Each record's own cells, and its results. It can be read once."""
        headings = self.headings
        with self._spool as spool:
            spool.seek(0)
            for _ in range(self._count):
                cells, document = pickle.load(spool)
                yield list(map(cells.get, headings)), document

    def with_results(self, columns: ResultColumns) -> Iterator[list[Any]]:
        headings = self.headings
        yield headings + columns.headings(headings)
        for cells, document in self:
            yield cells + columns.cells(document, headings)
