"""Writes results as an Excel workbook: the user's own sheets, with our columns beside theirs."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

from hanmed.core.document import Document
from hanmed.formats.order import Order
from hanmed.formats.tables.columns import ResultColumns
from hanmed.formats.tables.flat import FlatTable
from hanmed.formats.tables.new_sheets import NewBook, NewSheet
from hanmed.formats.tables.sheet import Row, Sheet
from hanmed.formats.xlsx.additions import Additions
from hanmed.formats.xlsx.binding import Book, bind


class _KeptSheet:
    """A sheet of an .xlsx file, which is given back as it is with the results added."""

    def __init__(self, sheet: Sheet, columns: ResultColumns, spool: Path) -> None:
        self._sheet, self._columns = sheet, columns
        self.additions = Additions(sheet, columns.headings(sheet.headings), spool)

    def add(self, row: Row, document: Document) -> None:
        to_review = document.needs_review and self._columns.of_results
        self.additions.add(row.line.at, self._columns.cells(document, self._sheet.headings), to_review=to_review)

    def finish(self) -> None:
        self.additions.save()


def write(documents: Iterable[Document], order: Order) -> None:
    path, columns, losses, summary = order.path, ResultColumns(order), order.losses, order.summary
    kept: list[Book] = []
    pages: dict[Sheet, NewSheet | _KeptSheet] = {}

    def open_book(book: Sequence[Sheet]) -> None:
        for page in pages.values():
            page.finish()
        pages.clear()
        if package := book[0].look.package:
            own = {
                s: _KeptSheet(s, columns, path.with_name(f"results-{len(kept)}-{n}"))
                for n, s in enumerate(book)
                if s.text_columns
            }
            kept.append(Book(package, {sheet.name: page.additions for sheet, page in own.items()}))
            pages.update(own)
        else:
            pages.update((sheet, NewSheet(new, sheet)) for sheet in book)
        headless = sum(bool(sheet.text_columns and not sheet.header) for sheet in book)
        losses.add(f"sheets have no header row. Their added columns are {', '.join(columns.headings([]))}", headless)

    with (
        closing(NewBook(path.with_name("new.xlsx"), columns)) as new,
        closing(FlatTable(path.parent, chinese=order.chinese)) as loose,
    ):
        for document in documents:
            if not isinstance(row := document.origin, Row):
                loose.add(document)
                continue
            if row.sheet not in pages:
                open_book(row.book)
            pages[row.sheet].add(row, document)
        for page in pages.values():
            page.finish()
        if loose or not (pages or summary):
            new.add_loose(loose)
        if summary:
            new.add_summary(*summary())
        if new.has_sheets:
            new.save()
    if not kept:
        new.path.replace(path)
    else:
        bind([*kept, Book(new.path, {})] if new.has_sheets else kept, path, losses)
