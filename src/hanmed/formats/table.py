"""Tables as people keep them: finding the header and the text among titles, blanks and other columns."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from hanmed.document import Document
from hanmed.errors import HanmedError
from hanmed.labels import TASK_LABELS

# Headings that plainly name the text, and the two halves in which hospitals export a report.
_TEXT = {
    "text",
    "report",
    "原文",
    "文本",
    "正文",
    "报告",
    "报告内容",
    "报告文本",
    "检查报告",
    "说明书",
    "病历内容",
}
_FINDINGS = re.compile(r"findings|.{0,4}(所见|影像表现|影像学表现|检查描述|影像描述)")
_IMPRESSION = re.compile(
    r"impression|conclusion|.{0,4}(意见|结论|印象|提示)|(影像|影像学|超声|病理|内镜)诊断"
)
_GOLD = {name.lower(): label for label, chinese in TASK_LABELS["tumor"].items() for name in (label, chinese)}

HAN = re.compile("[\u4e00-\u9fff]")
_SENTENCE = re.compile("[\u4e00-\u9fff][，。；,;]")
_HEADER_WITHIN = 30
_SAMPLE = 200


@dataclass(eq=False)
class Sheet:
    """A grid of cells. One without `text_columns` holds no records, and is only copied."""

    name: str
    rows: list[list[Any]]
    hidden: bool = False
    header: int | None = None
    headings: list[str] = field(default_factory=list)
    text_columns: list[int] = field(default_factory=list)

    def body(self) -> Iterator[tuple[int, list[Any]]]:
        """The rows under the header that are not blank, each with its index."""
        first = 0 if self.header is None else self.header + 1
        return ((at, row) for at, row in enumerate(self.rows) if at >= first and _filled(row))


class Row(NamedTuple):
    book: Sequence[Sheet]
    sheet: Sheet
    at: int


def _plain(cell: object) -> str:
    return "".join(unicodedata.normalize("NFKC", str(cell)).lower().split())


def _filled(row: list[Any]) -> int:
    return sum(1 for cell in row if cell != "" and not (isinstance(cell, str) and cell.isspace()))


def _is_prose(cell: object) -> bool:
    return isinstance(cell, str) and (bool(_SENTENCE.search(cell)) or len(HAN.findall(cell[:200])) >= 25)


def _names_text(heading: str) -> bool:
    return heading in _TEXT or bool(_FINDINGS.fullmatch(heading) or _IMPRESSION.fullmatch(heading))


def _find_header(rows: list[list[Any]], named: list[str]) -> int | None:
    top = rows[:_HEADER_WITHIN]
    widest = max(map(_filled, top), default=0)
    wide = [at for at, row in enumerate(top) if _filled(row) * 2 > widest]
    for at in wide:
        headings = [_plain(cell) for cell in top[at]]
        if set(named) <= set(headings) if named else any(map(_names_text, headings)):
            return at
    # Otherwise it is the last of the widest rows above the first record, if there is any.
    first_record = next((at for at, row in enumerate(top) if at in wide and any(map(_is_prose, row))), None)
    if first_record is None:
        return wide[0] if wide else None
    above = [at for at in wide if at < first_record]
    return max(above, key=lambda at: _filled(top[at])) if above else None


def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def unique_name(name: str, taken: Sequence[str], *, pattern: str = "{} ({})") -> str:
    candidates = (pattern.format(name, number) for number in range(2, len(taken) + 3))
    return name if name not in taken else next(c for c in candidates if c not in taken)


def _find_text(sheet: Sheet, named: list[str]) -> list[int]:
    """The text columns, or none where that is not plain."""
    headings = [_plain(heading) for heading in sheet.headings]
    if named:
        return [headings.index(name) for name in named] if set(named) <= set(headings) else []
    sample = [row for _, row in islice(sheet.body(), _SAMPLE)]
    filled = [[row[at] for row in sample if row[at] != ""] for at in range(len(headings))]
    prose = [at for at, cells in enumerate(filled) if cells and sum(map(_is_prose, cells)) * 2 >= len(cells)]
    known = [at for at, heading in enumerate(headings) if heading in _TEXT]
    if len(known) == 1 and (known[0] in prose or not prose):
        return known
    halves = [[at for at, h in enumerate(headings) if half.fullmatch(h)] for half in (_FINDINGS, _IMPRESSION)]
    if all(len(half) == 1 for half in halves):
        return halves[0] + halves[1]
    candidates = {at for at in prose + halves[0] + halves[1] if headings[at] not in _GOLD}
    candidates = candidates or {
        at for at, cells in enumerate(filled) if cells and sum(map(bool, filled)) == 1
    }
    return list(candidates) if len(candidates) == 1 else []


def _lay_out(sheet: Sheet, named: list[str]) -> None:
    sheet.header = _find_header(sheet.rows, named)
    cells = sheet.rows[sheet.header] if sheet.header is not None else [""] * len(sheet.rows[0])
    for column, cell in enumerate(cells):
        sheet.headings.append(unique_name(str(cell).strip() or column_letters(column), sheet.headings))
    sheet.text_columns = _find_text(sheet, named)


def _holds_prose(sheet: Sheet) -> bool:
    return any(_is_prose(cell) for _, row in islice(sheet.body(), _SAMPLE) for cell in row)


def documents(book: list[Sheet], place: str, *, text_columns: list[str], gold: bool) -> Iterator[Document]:
    """A document for each row of each sheet that holds records. Its id is the row's number."""
    used = [sheet for sheet in book if any(map(_filled, sheet.rows))]
    if not used:
        raise HanmedError(f"{place}: the workbook is empty.")
    for sheet in used:
        _lay_out(sheet, [_plain(name) for name in text_columns])
    with_text = [sheet for sheet in used if sheet.text_columns]
    # A sheet of prose must not be passed over in silence, unless the user said what to read.
    unclear = [s for s in used if not s.text_columns and not text_columns and _holds_prose(s)]
    if unclear or not with_text:
        sheet = (unclear or used)[0]
        where = f"{place}, sheet {sheet.name}" if len(used) > 1 else place
        problem = f"no column {' and '.join(text_columns)}" if text_columns else "no text column"
        if unclear:
            problem = "cannot tell the text column"
        raise HanmedError(
            f"{where}: {problem} among {', '.join(sheet.headings)}. Name it with --text-column."
        )

    for sheet in with_text:
        labels = _gold_columns(sheet, place) if gold else {}
        others = [
            at for at in range(len(sheet.headings)) if at not in sheet.text_columns and at not in labels
        ]
        prefix = f"{sheet.name}!" if len(with_text) > 1 else ""
        for at, row in sheet.body():
            yield Document(
                "\n".join(str(row[column]) for column in sheet.text_columns if row[column] != ""),
                id=f"{prefix}{at + 1}",
                meta={
                    sheet.headings[column]: None if row[column] == "" else row[column] for column in others
                },
                fields={label: _values(row[column]) for column, label in labels.items()},
                row=Row(book, sheet, at),
            )


def _gold_columns(sheet: Sheet, place: str) -> dict[int, str]:
    columns = {at: _GOLD[_plain(h)] for at, h in enumerate(sheet.headings) if _plain(h) in _GOLD}
    if not columns:
        expected = ", ".join(TASK_LABELS["tumor"].values())
        raise HanmedError(f"{place}: no label column among {', '.join(sheet.headings)}. Expected {expected}.")
    return columns


def _values(cell: object) -> list[str]:
    return [value.strip() for value in re.split("[,，]", str(cell)) if value.strip()]
