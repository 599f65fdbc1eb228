"""A workbook whose sheets move into another, where its styles and strings have other numbers."""

import re
from copy import deepcopy

from lxml import etree

from hanmed.formats.losses import Losses
from hanmed.formats.xlsx.package import Element, Package, relation_id, sibling_tag
from hanmed.formats.xlsx.styles import Styles
from hanmed.formats.xlsx.survey import CHINESE_DATES

# The parts of a sheet that need nothing from their workbook.
MOVABLE = ("comments", "vmlDrawing", "drawing", "hyperlink", "image", "printerSettings")
_WORD = re.compile(r"[\w.]+")
_DAYS_FROM_1900_TO_1904 = 1462
_BUILT_IN_DATES = {*range(14, 18), 22, *CHINESE_DATES}


def _date_styles(styles: Element) -> set[str]:
    ids = {str(id) for id in _BUILT_IN_DATES}
    for own in styles.iterfind("{*}numFmts/*"):
        if re.search("[yd]", re.sub(r'"[^"]*"|\[[^]]*]', "", own.get("formatCode", "")).lower()):
            ids.add(own.get("numFmtId"))
    return {str(number) for number, style in enumerate(styles.iterfind("{*}cellXfs/*")) if style.get("numFmtId") in ids}


class Guest:
    def __init__(self, package: Package, host: Package, styles: Styles, losses: Losses, *, is_renamed: bool) -> None:
        self._losses = losses
        part = package.related(package.workbook, "styles")
        self._days = _DAYS_FROM_1900_TO_1904 * (package.counts_from_1904 - host.counts_from_1904)
        self._dates = _date_styles(package.xml(part)) if part and self._days else set()
        self._styles, self._conditional_styles = styles.adopt(package.xml(part)) if part else ({}, {})
        part = package.related(package.workbook, "sharedStrings")
        self._strings = package.xml(part).findall("{*}si") if part else []
        self._names = {own.get("name", "").lower() for own in package.xml(package.workbook).iter("{*}definedName")}
        self._outward = "[!" if is_renamed else "["
        self._dropped: set[str] = set()  # the shared formulas that are gone

    def _would_mislead(self, formula: str) -> bool:
        """Whether it refers to a name, table or sheet that is something else in its new workbook."""
        return any(sign in formula for sign in self._outward) or not self._names.isdisjoint(
            _WORD.findall(formula.lower())
        )

    def move_row(self, row: Element) -> None:
        if "s" in row.attrib:
            row.set("s", self._styles.get(row.get("s"), "0"))
        for cell in row.iterchildren("{*}c"):
            if cell.get("s") in self._dates and cell.get("t", "n") == "n" and cell.findtext("{*}v"):
                value = cell.find("{*}v")
                value.text = repr(float(value.text) + self._days)
            cell.set("s", self._styles.get(cell.get("s", "0"), "0"))
            for key in ("cm", "vm"):  # these number the workbook's metadata
                cell.attrib.pop(key, None)
            if cell.get("t") == "s" and (number := cell.findtext("{*}v")):
                string = deepcopy(self._strings[int(number)])
                string.tag = sibling_tag(cell, "is")
                cell[:] = [string]
                cell.set("t", "inlineStr")
            elif (formula := cell.find("{*}f")) is not None:
                shared = formula.get("si")
                if self._would_mislead(formula.text or "") or shared in self._dropped:
                    self._dropped.update([shared] if shared else [])
                    cell.remove(formula)
                    self._losses.add(
                        "formulas in later workbooks that refer out of their sheet kept only their value", 1
                    )

    def move_sheet(self, root: Element, kept_relations: set[str]) -> None:
        self._dropped.clear()
        for column in root.iterfind("{*}cols/{*}col[@style]"):
            column.set("style", self._styles.get(column.get("style"), "0"))
        for rule in root.iterfind("{*}conditionalFormatting/{*}cfRule[@dxfId]"):
            rule.set("dxfId", self._conditional_styles.get(rule.get("dxfId"), "0"))
        for view in root.iterfind("{*}sheetViews/{*}sheetView"):
            view.attrib.pop("tabSelected", None)  # or what is typed in one sheet would go into several
            view.set("workbookViewId", "0")
        etree.strip_elements(root, "{*}phoneticPr", "{*}extLst")
        for child in list(root):
            if any(relation_id(own) not in (None, *kept_relations) for own in child.iter(etree.Element)):
                root.remove(child)
