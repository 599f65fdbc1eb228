"""Finds a table's header, which may stand under a title, take several rows, or be absent."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from hanmed.formats.tables.cells import (
    TEXT_KINDS,
    heading_key,
    is_a_name,
    is_like_a_heading,
    is_medical,
    is_prose,
    is_value,
    kind_of,
    names_text,
)
from hanmed.formats.tables.sheet import Line, Sheet, column_letters, filled, unique_names

HEADER_WITHIN = 30
_LONG_NUMBER = re.compile(r"\d{5}|\d{4}[-/.]\d")


def _is_a_patients(cell: object) -> bool:
    is_number = not isinstance(cell, str) or bool(_LONG_NUMBER.search(cell))
    return is_number or is_prose(cell) or is_a_name(cell) or (is_medical(cell) and not is_like_a_heading(cell))


def is_header(cells: Sequence[Any]) -> bool:
    """Whether a row's own words show it to be one. A message may quote such a row, and never a patient's."""
    own = filled(cells)
    known, theirs = (sum(map(bool, map(test, own))) for test in (kind_of, _is_a_patients))
    like = sum(is_like_a_heading(cell) and not is_value(cell) for cell in own)
    if theirs:  # a heading may yet be a year, or the name of a disease
        is_private = any(
            is_prose(cell) or is_a_name(cell) or len(str(cell)) > 12 for cell in own if _is_a_patients(cell)
        )
        return known > max(theirs, 1) and not is_private
    return 2 * like > len(own) or ((known > 0 or 2 * like == len(own) > 0) and not any(map(is_value, own)))


def _differs_from_the_body(line: Line, below: Sequence[Line]) -> bool:
    """Unknown words are a header too, over a column of ids, numbers or dates, or over nothing but prose."""
    if not below or any(_is_a_patients(cell) or is_value(cell) for cell in filled(line.cells)):
        return False
    columns = [(first, filled(rest)) for first, *rest in zip(line.cells, *(row.cells for row in below), strict=False)]
    columns = [(first, rest) for first, rest in columns if first != "" and rest]
    if any(len(first) > 1 and all(map(is_value, rest)) for first, rest in columns):
        return True
    return len(columns) > 1 and all(all(map(is_prose, rest)) for _, rest in columns)


def _anchor(top: Sequence[Line], named: Collection[str]) -> int | None:
    """The place in `top` of one row of the header."""
    widest = max(len(filled(line.cells)) for line in top)
    wide = [at for at, line in enumerate(top) if len(filled(line.cells)) * 2 > widest]
    for at, line in enumerate(top):
        is_named = any(heading_key(cell) in named for cell in line.cells)
        may_be_lower_row = len(filled(line.cells)) > 1
        if (is_named and at in wide) or (
            (at in wide or may_be_lower_row) and names_text(line.cells) and is_header(line.cells)
        ):
            return at
    # Otherwise it is the widest row of names above the first record.
    records = (at for at in wide if any(is_prose(cell) or is_medical(cell) for cell in top[at].cells))
    first_record = next((at for at in records if not is_header(top[at].cells)), wide[0] + 1)
    above = [at for at in wide if at < first_record]
    names = [at for at in above if is_header(top[at].cells) or _differs_from_the_body(top[at], top[at + 1 :])]
    return max(names, key=lambda at: len(filled(top[at].cells)), default=None)


def _header_rows(top: Sequence[Line], anchor: int) -> Sequence[Line]:
    """With the rows above and below that belong to it, as 检查所见 and 诊断意见 stand under a merged 检查报告."""

    def goes_with(upper: Line, lower: Line) -> bool:
        fill_each_other = any((a == "") != (b == "") for a, b in zip(upper.cells, lower.cells, strict=True))
        are_headers = all(len(filled(line.cells)) > 1 and is_header(line.cells) for line in (upper, lower))
        are_headers = are_headers and not any(map(is_value, filled(lower.cells)))
        return lower.at == upper.at + 1 and are_headers and (fill_each_other or names_text(lower.cells))

    first = last = anchor
    while first and goes_with(top[first - 1], top[first]):
        first -= 1
    while last + 1 < len(top) and goes_with(top[last], top[last + 1]):
        last += 1
    return top[first : last + 1]


def _is_headed_down_the_side(rows: Sequence[Line]) -> bool:
    """As a form is. Its first row has a patient's values beside a heading."""
    return (
        not names_text(rows[0].cells)
        and any(kind_of(row.cells[0]) in TEXT_KINDS for row in rows[1:])
        and bool(kind_of(rows[0].cells[0]))
    )


def headings_of(cells: Sequence[Any]) -> list[str]:
    return unique_names(str(cell).strip() or column_letters(column) for column, cell in enumerate(cells))


def find_header(sheet: Sheet, named: Collection[str]) -> None:
    """Fill in the sheet's header and headings. `named` are the keys of headings that the user gave."""
    top = sheet.top[:HEADER_WITHIN]
    if sheet.header:
        sheet.titles = sheet.header.cells
    elif (anchor := _anchor(top, named)) is not None and not _is_headed_down_the_side(top[anchor:]):
        rows = _header_rows(top, anchor)
        sheet.header = rows[-1]
        sheet.titles = [(filled(column) or [""])[-1] for column in zip(*(row.cells for row in rows), strict=True)]
    sheet.headings = headings_of(sheet.titles or [""] * sheet.width)
