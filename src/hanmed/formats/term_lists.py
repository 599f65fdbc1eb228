"""A user's list of terms, as a table or as a word on each line."""

import csv
import re
from pathlib import Path
from typing import Any

from hanmed.core.errors import HanmedError
from hanmed.formats.tables.cells import heading_key
from hanmed.formats.text import read_lines
from hanmed.formats.values import spelt

_COUNT_AFTER = re.compile(r"\s+\d+(?:\s+[a-z]+)?$")  # as segmenters' dictionaries have
_HEADINGS = {
    "term": ("term", "术语", "词", "词条", "词语"),
    "label": ("label", "标签", "类型", "类别"),
    "name": ("name", "规范名", "标准名"),
}


def _rows(path: Path) -> list[list[str]]:
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xls"):
        from python_calamine import CalamineError, CalamineWorkbook

        try:
            with CalamineWorkbook.from_path(path) as book:
                rows = book.get_sheet_by_index(0).to_python()
        except CalamineError:
            raise HanmedError(f"{path}: damaged, or not an Excel workbook.") from None
        return [[spelt(cell).strip() for cell in row] for row in rows]
    lines = list(read_lines(path))
    if path.suffix.lower() in (".csv", ".tsv"):
        delimiter = max(",\t;", key=lines[0].count) if lines else ","
        return [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter)]
    return [[_COUNT_AFTER.sub("", line.strip())] for line in lines]


def read_list(path: Path, label: str | None) -> dict[str, Any]:
    """As the tables [list] and [rename] of a TOML file. `label` is for the terms that have none."""
    rows = [row for row in _rows(path) if any(row)]
    headings = list(map(heading_key, rows[0])) if rows else []
    columns = {key: at for key, names in _HEADINGS.items() for at, heading in enumerate(headings) if heading in names}
    if "term" in columns:
        rows = rows[1:]
    elif any(any(row[1:]) for row in rows):
        raise HanmedError(f"{path}: no column term among {', '.join(rows[0])}. Head them term, label and name.")
    listed: dict[str, list[str]] = {}
    names = {}
    for row in rows:
        cells = {key: row[at] for key, at in (columns or {"term": 0}).items() if at < len(row)}
        if not (term := cells.get("term")):
            continue
        if not (own := cells.get("label") or label):
            raise HanmedError(f"{path}: {term} has no label. Add a column label, or name one with --terms-label.")
        listed.setdefault(own, []).append(term)
        if name := cells.get("name"):
            names[term] = name
    if not listed:
        raise HanmedError(f"{path}: the file has no terms.")
    return {"list": listed, "rename": names}
