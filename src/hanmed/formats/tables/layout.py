"""Which columns of a table hold its text, and which others might."""

from collections.abc import Collection, Sequence
from typing import Any

from hanmed.context.sections import kind_of_column
from hanmed.core.errors import HanmedError, TextColumnError
from hanmed.core.legibility import fault_of
from hanmed.core.reasons import GARBLED
from hanmed.formats.request import Choice
from hanmed.formats.tables.cells import TEXT_KINDS, Kind, heading_key, is_medical, is_prose, kind_of
from hanmed.formats.tables.header import find_header
from hanmed.formats.tables.sheet import Sheet, Uncalculated, filled

_ONLY_OF_INSERTS = frozenset(
    ["ingredients", "indication", "contraindication", "caution", "adverse_reaction", "interaction"]
)


def insert_sections(headings: Sequence[str]) -> list[int]:
    """The columns of a table that has one for each section of a package insert."""
    kinds = [kind_of_column(heading_key(heading)) for heading in headings]
    is_of_inserts = len(_ONLY_OF_INSERTS.intersection(kinds)) > 1
    return [at for at, kind in enumerate(kinds) if kind] if is_of_inserts else []


def by_heading(headings: Sequence[str], named: Sequence[str]) -> list[int] | None:
    """The text columns that the headings settle. None if they contradict each other."""
    keys = list(map(heading_key, headings))
    if chosen := [keys.index(name) for name in named if name in keys]:
        return chosen
    kinds = list(map(kind_of, headings))
    if Kind.CERTAIN_TEXT not in kinds and (sections := insert_sections(headings)):
        return sections
    certain, whole, findings, impression = ([at for at, own in enumerate(kinds) if own is kind] for kind in TEXT_KINDS)
    if certain or (whole and not findings and not impression):
        return (certain or whole) if len(certain or whole) == 1 else None
    if findings and impression:
        return findings + impression
    return None if whole else []


def _may_be_a_finding(cell: object) -> bool:
    return is_medical(cell) or isinstance(cell, Uncalculated)


class _Columns:
    """What the first rows of a sheet show of each column."""

    def __init__(self, sheet: Sheet, ignored: Collection[str]) -> None:
        rows = [line.cells for line in sheet.top if sheet.is_body(line) and 2 * line.missing < sheet.width]
        self.cells: list[list[Any]] = [filled([row[at] for row in rows]) for at in range(sheet.width)]
        own = {at: cells for at, cells in enumerate(self.cells) if heading_key(sheet.headings[at]) not in ignored}
        self.prose = [at for at, cells in own.items() if cells and 2 * sum(map(is_prose, cells)) >= len(cells)]
        self.text = [at for at, cells in own.items() if at in self.prose or any(map(_may_be_a_finding, cells))]
        kinds = list(map(kind_of, sheet.headings))
        self.headed = [at for at in own if kinds[at] in TEXT_KINDS]
        self.unknown = [at for at in own if kinds[at] not in (Kind.PERSON, Kind.OTHER)]


def _find_text(sheet: Sheet, columns: _Columns, named: Sequence[str]) -> list[int] | None:
    """The text columns: none if the sheet shows no text, and None if it is not plain which."""
    settled = by_heading(sheet.headings, named)
    is_named = any(heading_key(heading) in named for heading in sheet.headings)
    # A column headed 报告 may hold only a number, or a link.
    if settled and (is_named or len(settled) > 1 or settled[0] in columns.text or not columns.prose):
        return settled
    candidates = [at for at in columns.unknown if at in columns.text or (at in columns.headed and not settled)]
    candidates = candidates or columns.prose
    return candidates if len(candidates) < 2 else None


def lay_out(
    book: Sequence[Sheet], place: str, text_columns: Sequence[str], choice: Choice, ignored: Collection[str]
) -> list[HanmedError]:
    """Fill in each sheet's header and text columns, and return the questions about sheets that were left.

    It raises a question that leaves nothing plain to read. `ignored` headings never hold the text.
    """
    used = [sheet for sheet in book if sheet.top]
    if not used:
        raise HanmedError(f"{place}: the table is empty.")

    def question(sheet: Sheet, cause: str, among: Sequence[int] = ()) -> HanmedError:
        if fault_of(listed := ", ".join(sheet.headings), listed) is GARBLED:
            return HanmedError(
                f"{sheet.place}: garbled, or in another encoding than UTF-8 and GB18030. Save it as UTF-8."
            )
        sheet.is_unclear = True
        likely = " and ".join(sheet.headings[at] for at in among)
        hint = f" {likely} could be, and you can name more than one." if len(among) > 1 else ""
        return TextColumnError(
            f"{sheet.place}: {cause} among {listed}. Name it with --text-column.{hint}", sheet.headings
        )

    named = list(map(heading_key, text_columns))
    for sheet in used:
        sheet.place = f"{place}, sheet {sheet.name}" if len(used) > 1 else place
        find_header(sheet, named)
    largest = max(used, key=lambda sheet: len(sheet.top) * sheet.width)
    for name in text_columns:
        if not any(heading_key(name) in map(heading_key, sheet.headings) for sheet in used):
            raise question(largest, f"no column {name}")
    shown = {sheet: _Columns(sheet, ignored) for sheet in used}
    unclear = []
    for sheet, columns in shown.items():
        chosen = _find_text(sheet, columns, named)
        if sheet.name in choice:
            chosen = [at for at, heading in enumerate(sheet.headings) if heading in choice[sheet.name]]
        sheet.text_columns, sheet.is_unclear = chosen or [], chosen is None
        unclear += [sheet] if chosen is None else []
    for sheet in (sheet for sheet in unclear if shown[sheet].prose):
        likely = [at for at in shown[sheet].unknown if at in shown[sheet].text]
        raise question(sheet, "cannot tell the text column", likely)
    # Beside plain sheets, terse text under an unknown heading is as likely a list of codes as of reports.
    terse = [
        s
        for s in used
        if s.text_columns
        and s.name not in choice
        and not by_heading(s.headings, named)
        and not shown[s].prose
        and not shown[s].headed
    ]
    if any(sheet.text_columns and sheet not in terse for sheet in used):
        for sheet in terse:
            sheet.text_columns = []
        unclear += terse
    if not any(sheet.text_columns for sheet in used):
        if unclear:
            raise question(unclear[0], "cannot tell the text column")
        if choice:
            return []
        # Terse records do not look like text, but a lone column can be nothing else.
        largest.text_columns = [at for at, cells in enumerate(shown[largest].cells) if cells]
        if len(largest.text_columns) != 1:
            largest.text_columns = []
            raise question(largest, "no text column")
    for sheet, columns in shown.items():
        sheet.other_text = [at for at in columns.text if at not in sheet.text_columns]
        if sheet not in unclear and sheet.name not in choice:
            sheet.watched = [at for at in columns.unknown if at not in sheet.text_columns and at not in columns.text]
    return [question(sheet, "not read, although it has medical text: cannot tell the text column") for sheet in unclear]
