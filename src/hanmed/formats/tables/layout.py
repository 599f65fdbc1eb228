"""Tables as people keep them: finding the header and the text among titles, blanks and other columns."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from hanmed.errors import HanmedError, TextColumnError
from hanmed.formats.tables.sheet import HAN, Sheet, count_filled, unique_name

_CERTAIN_TEXT = re.compile("text|原文")
_TEXT = re.compile("text|report|原文|文本|正文|说明书|(检查)?报告(内容|文本)?|病历内容")
# The two halves in which hospitals export a report. A clinician's 临床诊断 is neither.
_FINDINGS = re.compile("findings|.{0,4}(所见|影像表现|影像学表现|检查描述|影像描述)")
_IMPRESSION = re.compile(
    "impression|conclusion|(?!临床|入院|出院|门诊|初步|审核).{0,4}(意见|结论|印象|提示|诊断|诊断结果)"
)
_SENTENCE = re.compile(HAN.pattern + "[，。；,;]")
_HEADER_WITHIN = 30


def plain(cell: object) -> str:
    return "".join(unicodedata.normalize("NFKC", str(cell)).lower().split())


def is_prose(cell: object) -> bool:
    return isinstance(cell, str) and (bool(_SENTENCE.search(cell)) or len(HAN.findall(cell[:200])) >= 25)


def _is_value(cell: object) -> bool:
    return not isinstance(cell, str) or bool(re.fullmatch(r"[\d./: -]+", cell))


def names_text(cells: Sequence[object]) -> bool:
    """Whether a row is a header with a heading that hospitals give to their text."""
    known = (kind.fullmatch(plain(cell)) for kind in (_TEXT, _FINDINGS, _IMPRESSION) for cell in cells)
    # In a row of prose, a cell such as 待诊断 is a patient's value and no heading.
    return not any(map(is_prose, cells)) and any(known)


def _find_header(sheet: Sheet, named: list[str]) -> int | None:
    top = [line.cells for line in sheet.top[:_HEADER_WITHIN]]
    widest = max(map(count_filled, top))
    wide = [at for at, row in enumerate(top) if count_filled(row) * 2 > widest]
    first_record = next((at for at in wide if any(map(is_prose, top[at]))), None)
    for at in wide:
        if any(name in map(plain, top[at]) for name in named) or names_text(top[at]):
            return at
    # Otherwise it is the widest row of names above the first record, if there is one.
    above = [at for at in wide[:1] if first_record is None] or [at for at in wide if at < (first_record or 0)]
    names = [at for at in above if 2 * sum(map(_is_value, top[at])) < count_filled(top[at])]
    return max(names, key=lambda at: count_filled(top[at]), default=None)


def _column_letters(column: int) -> str:
    return (_column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _sample(sheet: Sheet) -> list[list[Any]]:
    """The filled cells of each column, from the first rows."""
    rows = [line.cells for line in sheet.top if sheet.is_body(line)]
    return [[row[at] for row in rows if row[at] != ""] for at in range(len(sheet.headings))]


def _find_text(sheet: Sheet, named: list[str], ignored: Sequence[str]) -> list[int] | None:
    """The text columns: none if the sheet holds no records, and None if it is not plain which."""
    headings = [plain(heading) for heading in sheet.headings]
    if chosen := [headings.index(name) for name in named if name in headings]:
        return chosen
    sample = _sample(sheet)
    shares = [sum(map(is_prose, cells)) / max(len(cells), 1) for cells in sample]
    prose = [at for at, share in enumerate(shares) if share >= 0.5 and headings[at] not in ignored]
    certain, known, findings, impression = (
        [at for at, heading in enumerate(headings) if kind.fullmatch(heading)]
        for kind in (_CERTAIN_TEXT, _TEXT, _FINDINGS, _IMPRESSION)
    )
    if len(findings) == len(impression) == 1 and not certain:
        return findings + impression
    known = certain or (known if not findings and not impression else [])
    if len(known) == 1 and (known[0] in prose or not prose):
        return known
    candidates = sorted({*prose, *findings, *impression})
    if len(candidates) > 1 or (not candidates and not named and any(shares)):
        return None
    return candidates


def lay_out(book: Sequence[Sheet], place: str, *, text_columns: Sequence[str], ignored: Sequence[str]) -> None:
    """Fill in each sheet's header, headings and text columns. `ignored` headings never hold the text."""
    used = [sheet for sheet in book if sheet.top]
    if not used:
        raise HanmedError(f"{place}: the table is empty.")

    def problem(sheet: Sheet, cause: str) -> HanmedError:
        where = f"{place}, sheet {sheet.name}" if len(used) > 1 else place
        message = f"{where}: {cause} among {', '.join(sheet.headings)}. Name it with --text-column."
        return TextColumnError(message, sheet.headings)

    named = [plain(name) for name in text_columns]
    for sheet in used:
        if not sheet.header and (at := _find_header(sheet, named)) is not None:
            sheet.header = sheet.top[at]
        for column, cell in enumerate(sheet.header.cells if sheet.header else [""] * sheet.width):
            sheet.headings.append(unique_name(str(cell).strip() or _column_letters(column), sheet.headings))
    largest = max(used, key=lambda sheet: len(sheet.top) * sheet.width)
    for name in text_columns:
        if not any(plain(name) in map(plain, sheet.headings) for sheet in used):
            raise problem(largest, f"no column {name}")
    for sheet in used:
        if (columns := _find_text(sheet, named, ignored)) is None:
            raise problem(sheet, "cannot tell the text column")
        sheet.text_columns = columns
    if not any(sheet.text_columns for sheet in used):
        # Terse records do not look like prose, but a lone column can be nothing else.
        largest.text_columns = [at for at, cells in enumerate(_sample(largest)) if cells]
        if len(largest.text_columns) != 1:
            raise problem(largest, "no text column")
