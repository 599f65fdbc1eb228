"""The parts of an .xlsx file, and the relationships between them."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import unquote

from lxml import etree

Element = Any
COLUMN_LIMIT = 16_384
CONTENT_TYPES = "[Content_Types].xml"
_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True)
_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?(\d+)")


class Relation(NamedTuple):
    id: str
    kind: str  # the last word of its type, such as worksheet
    part: str | None  # None if it points out of the file
    element: Element


def relations_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def relation_id(element: Element) -> str | None:
    """Its r:id, in either of the namespaces that Excel writes."""
    return next((value for key, value in element.items() if key.endswith("relationships}id")), None)


def position(reference: str) -> tuple[int, int]:
    """The row and column of a cell such as B3, from 0."""
    if not (match := _REFERENCE.fullmatch(reference.upper())):
        raise ValueError("not a cell")
    return int(match[2]) - 1, sum((ord(letter) - 64) * 26**power for power, letter in enumerate(match[1][::-1])) - 1


def columns_of(row: Element) -> Iterator[tuple[int, Element]]:
    """Each cell of a row with its column. One that states none follows the one before it."""
    column = -1
    for cell in row.iterchildren("{*}c"):
        column = position(reference)[1] if (reference := cell.get("r")) else column + 1
        yield column, cell


def sibling_tag(element: Element, name: str) -> str:
    """A tag in this element's namespace."""
    return f"{element.tag[: element.tag.find('}') + 1]}{name}"


class SheetStream:
    """A worksheet's rows with their indexes, each dropped once it is passed. Afterwards `root` has the rest."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._events = etree.iterparse(stream, tag="{*}row", resolve_entities=False, huge_tree=True)

    def __iter__(self) -> Iterator[tuple[int, Element]]:
        at = -1
        for _, row in self._events:
            parent = row.getparent()
            if parent is None or not parent.tag.endswith("sheetData"):  # a drawing's anchor has a row too
                continue
            at = int(row.get("r", at + 2)) - 1
            yield at, row
            row.clear()
            del parent[: parent.index(row)]

    @property
    def root(self) -> Element:
        root: Element = self._events.root
        del root.find("{*}sheetData")[:]
        return root


class Package:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._archive = zipfile.ZipFile(path)
        # Parts are named whatever their case, and some writers use backslashes.
        self._entries = {e.filename.replace("\\", "/").lower(): e for e in self._archive.infolist() if not e.is_dir()}

    def __enter__(self) -> "Package":
        return self

    def __exit__(self, *_: object) -> None:
        self._archive.close()

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._entries

    @property
    def parts(self) -> list[str]:
        return [entry.filename.replace("\\", "/") for entry in self._entries.values()]

    def open(self, part: str) -> IO[bytes]:
        return self._archive.open(self._entries[part.lower()])

    def xml(self, part: str) -> Element:
        with self.open(part) as stream:
            return etree.parse(stream, _PARSER).getroot()

    def relations(self, part: str) -> list[Relation]:
        found = []
        for element in self.xml(relations_part(part)).iter("{*}Relationship") if relations_part(part) in self else ():
            target = posixpath.normpath(
                posixpath.join("/", posixpath.dirname(part), unquote(element.get("Target", "")))
            )
            inside = None if element.get("TargetMode") == "External" else target.lstrip("/")
            found.append(Relation(element.get("Id"), element.get("Type", "").rpartition("/")[2], inside, element))
        return found

    def related(self, part: str, kind: str) -> str | None:
        return next((r.part for r in self.relations(part) if r.kind == kind and r.part and r.part in self), None)

    @cached_property
    def workbook(self) -> str:
        return self.related("", "officeDocument") or "xl/workbook.xml"

    @cached_property
    def worksheets(self) -> dict[str, str]:
        """Each worksheet's name and part, in order."""
        parts = {r.id: r.part for r in self.relations(self.workbook) if r.kind == "worksheet" and r.part}
        sheets = self.xml(self.workbook).iter("{*}sheet")
        return {sheet.get("name"): parts[id] for sheet in sheets if (id := relation_id(sheet)) in parts}

    @property
    def counts_from_1904(self) -> bool:
        return any(own.get("date1904") in ("1", "true") for own in self.xml(self.workbook).iter("{*}workbookPr"))
