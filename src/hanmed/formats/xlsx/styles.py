"""The style sheet of the workbook being written, to which ours and other workbooks' styles are added."""

from copy import deepcopy

from lxml import etree

from hanmed.formats.xlsx.package import Element, sibling_tag

HEADING_COLOUR, REVIEW_COLOUR = "DDE7F0", "FFF2CC"

_LISTS = (
    "numFmts",
    "fonts",
    "fills",
    "borders",
    "cellStyleXfs",
    "cellXfs",
    "cellStyles",
    "dxfs",
    "tableStyles",
    "colors",
    "extLst",
)
_FIRST_CUSTOM_FORMAT = 164
_PLAIN = {
    "fonts": ['<font><sz val="11"/><name val="Calibri"/></font>'],
    "fills": ['<fill><patternFill patternType="none"/></fill>', '<fill><patternFill patternType="gray125"/></fill>'],
    "borders": ["<border/>"],
    "cellXfs": ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>'],
}


def child_in_order(parent: Element, name: str, order: tuple[str, ...]) -> Element:
    """The child of this name. If there is none, it is added in its place in `order`, which Excel insists on."""
    if (found := parent.find(f"{{*}}{name}")) is None:
        earlier = [
            at for at, child in enumerate(parent) if str(child.tag).rpartition("}")[2] in order[: order.index(name)]
        ]
        found = etree.Element(sibling_tag(parent, name))
        parent.insert(max(earlier, default=-1) + 1, found)
    return found


class Styles:
    def __init__(self, root: Element) -> None:
        self.root = root
        self._known: dict[tuple[str, bytes], int] = {}
        for name, entries in _PLAIN.items():
            for entry in entries[len(child_in_order(root, name, _LISTS)) :]:
                self._add(name, self._parsed(entry))
        bold = deepcopy(root.find("{*}fonts")[0])
        if bold.find("{*}b") is None:
            bold.insert(0, etree.Element(sibling_tag(root, "b")))
        self.heading, self.to_review = (
            self._shaded(HEADING_COLOUR, self._add("fonts", bold)),
            self._shaded(REVIEW_COLOUR, 0),
        )

    def _parsed(self, markup: str) -> Element:
        return etree.fromstring(f'<all xmlns="{etree.QName(self.root).namespace}">{markup}</all>')[0]

    def _add(self, name: str, entry: Element) -> int:
        """Its index in the list of this name. A thousand workbooks of one export add their styles once."""
        key = name, etree.tostring(entry)
        if key not in self._known:
            entries = child_in_order(self.root, name, _LISTS)
            entries.append(deepcopy(entry))
            entries.set("count", str(len(entries)))
            self._known[key] = len(entries) - 1
        return self._known[key]

    def _shaded(self, colour: str, font: int) -> str:
        fill = self._parsed(f'<fill><patternFill patternType="solid"><fgColor rgb="FF{colour}"/></patternFill></fill>')
        ids = f'numFmtId="0" fontId="{font}" fillId="{self._add("fills", fill)}" borderId="0"'
        style = f'<xf {ids} applyFont="1" applyFill="1"/>'
        return str(self._add("cellXfs", self._parsed(style)))

    def _format_id(self, code: str) -> str:
        formats = child_in_order(self.root, "numFmts", _LISTS)
        ids = {own.get("formatCode"): int(own.get("numFmtId")) for own in formats}
        if code not in ids:
            ids[code] = max([_FIRST_CUSTOM_FORMAT - 1, *ids.values()]) + 1
            etree.SubElement(formats, sibling_tag(formats, "numFmt"), numFmtId=str(ids[code]), formatCode=code)
            formats.set("count", str(len(formats)))
        return str(ids[code])

    def adopt(self, other: Element) -> tuple[dict[str, str], dict[str, str]]:
        """Add another workbook's styles. Returns the new number of each cell style and each conditional one."""

        def added(name: str) -> dict[str, str]:
            entries = other.iterfind(f"{{*}}{name}/*")
            return {str(number): str(self._add(name, entry)) for number, entry in enumerate(entries)}

        formats = {
            own.get("numFmtId"): self._format_id(own.get("formatCode", "")) for own in other.iterfind("{*}numFmts/*")
        }
        new = {"numFmtId": formats, "fontId": added("fonts"), "fillId": added("fills"), "borderId": added("borders")}
        for style in other.iterfind("{*}cellXfs/*"):
            style.attrib.pop("xfId", None)
            for key, numbers in new.items():
                style.set(key, numbers.get(old := style.get(key, "0"), old))
        return added("cellXfs"), added("dxfs")
