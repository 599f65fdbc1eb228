"""The rows of a table as documents."""

import re
from collections.abc import Iterator

from hanmed.document import Document
from hanmed.errors import HanmedError
from hanmed.formats.layout import lay_out, plain
from hanmed.formats.sheet import Row, Sheet
from hanmed.labels import TASK_LABELS

# The headings of gold columns, and their labels.
_GOLD = {name.lower(): label for label, chinese in TASK_LABELS["tumor"].items() for name in (label, chinese)}


def _gold_columns(sheet: Sheet) -> dict[int, str]:
    return {at: _GOLD[plain(heading)] for at, heading in enumerate(sheet.headings) if plain(heading) in _GOLD}


def _values(cell: object) -> list[str]:
    return [value.strip() for value in re.split("[,，]", str(cell)) if value.strip()]


def documents(
    book: list[Sheet], place: str, *, id_prefix: str, text_columns: list[str], gold: bool
) -> Iterator[Document]:
    """A document for each row of each sheet that holds records. Its id is the row's number."""
    lay_out(book, place, text_columns=text_columns, ignored=list(_GOLD))
    sheets = [sheet for sheet in book if sheet.text_columns]
    if gold and not any(map(_gold_columns, sheets)):
        expected = ", ".join(TASK_LABELS["tumor"].values())
        raise HanmedError(f"{place}: no label column among {', '.join(sheets[0].headings)}. Expected {expected}.")
    sheets = [sheet for sheet in sheets if not gold or _gold_columns(sheet)]
    for sheet in sheets:
        labels = _gold_columns(sheet) if gold else {}
        first = sheet.header or 0
        others = [
            at
            for at in range(len(sheet.headings))
            if at not in sheet.text_columns + list(labels) and any(row[at] != "" for row in sheet.rows[first:])
        ]
        prefix = f"{sheet.name}!" if len(sheets) > 1 else ""
        for at, row in sheet.body():
            yield Document(
                "\n".join(str(row[column]) for column in sheet.text_columns if row[column] != ""),
                id=f"{id_prefix}{prefix}{at + 1}",
                meta={sheet.headings[column]: None if row[column] == "" else row[column] for column in others},
                fields={label: _values(row[column]) for column, label in labels.items()},
                row=Row(book, sheet, at),
            )
