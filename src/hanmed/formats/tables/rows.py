"""The rows of a table as documents."""

import re

from hanmed.core.document import Document
from hanmed.errors import HanmedError
from hanmed.formats.request import Records, Request
from hanmed.formats.tables.layout import lay_out, plain
from hanmed.formats.tables.sheet import Line, Row, Sheet
from hanmed.labels import TASK_LABELS

# The headings of gold columns, and their labels.
_GOLD = {name.lower(): label for label, chinese in TASK_LABELS["tumor"].items() for name in (label, chinese)}


def _gold_columns(sheet: Sheet) -> dict[int, str]:
    return {at: _GOLD[plain(heading)] for at, heading in enumerate(sheet.headings) if plain(heading) in _GOLD}


def _values(cell: object) -> list[str]:
    return [value.strip() for value in re.split("[,，]", str(cell)) if value.strip()]


def documents(book: list[Sheet], request: Request) -> Records:
    """A document for each row of each sheet that holds records. Its id is the row's number."""
    lay_out(book, str(request.path), text_columns=request.text_columns, ignored=list(_GOLD))
    sheets = [sheet for sheet in book if sheet.text_columns]
    if request.labels == "require":
        if not any(map(_gold_columns, sheets)):
            headings, expected = ", ".join(sheets[0].headings), ", ".join(TASK_LABELS["tumor"].values())
            raise HanmedError(f"{request.path}: no label column among {headings}. Expected {expected}.")
        sheets = list(filter(_gold_columns, sheets))
    for sheet in book:
        if sheet in sheets:
            yield from _records(book, sheet, request, request.id_prefix + f"{sheet.name}!" * (len(sheets) > 1))
        else:
            sheet.after = list(sheet.lines())


def _records(book: list[Sheet], sheet: Sheet, request: Request, id_prefix: str) -> Records:
    labels = _gold_columns(sheet) if request.labels != "ignore" else {}
    headed = sheet.header.cells if sheet.header else ["?"] * sheet.width
    others = [at for at in range(sheet.width) if at not in sheet.text_columns and at not in labels]
    passed: list[Line] = []
    for line in sheet.lines():
        cells = line.cells
        if line.error or not sheet.is_body(line):
            passed.append(line)
            yield from [line.error] if line.error else []
            continue
        yield Document(
            "\n".join(str(cells[column]) for column in sheet.text_columns if cells[column] != ""),
            id=f"{id_prefix}{line.at + 1}",
            meta={
                sheet.headings[c]: None if cells[c] == "" else cells[c]
                for c in others
                if headed[c] != "" or cells[c] != ""
            },
            fields={label: _values(cells[column]) for column, label in labels.items()},
            row=Row(book, sheet, line, passed),
        )
        passed = []
    sheet.after = passed
