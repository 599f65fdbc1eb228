"""Binds workbooks into one. The first is copied part by part, so that it loses nothing, and the others join it."""

import posixpath
import re
import shutil
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from hanmed.formats.losses import Losses
from hanmed.formats.tables.sheet import sheet_name
from hanmed.formats.xlsx.additions import Additions
from hanmed.formats.xlsx.guests import MOVABLE, Guest
from hanmed.formats.xlsx.package import (
    CONTENT_TYPES,
    Element,
    Package,
    SheetStream,
    relation_id,
    relations_part,
    sibling_tag,
)
from hanmed.formats.xlsx.styles import Styles

_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/{}"
_ROWS = "hanmed-rows"
_DECLARATION = re.compile(rb' xmlns(?::\w+)?="[^"]*"')


class Book(NamedTuple):
    path: Path
    additions: Mapping[str, Additions]  # by sheet name


def _serialised(root: Element) -> bytes:
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True))


class _Binding:
    def __init__(self, host: Package, archive: zipfile.ZipFile, scratch: Path, losses: Losses) -> None:
        self._host, self._archive, self._scratch, self._losses = host, archive, scratch, losses
        self._types, self._workbook = host.xml(CONTENT_TYPES), host.xml(host.workbook)
        self._relations = host.xml(relations_part(host.workbook))
        self._folder = posixpath.dirname(host.workbook)
        self._names = {sheet.get("name").lower() for sheet in self._workbook.iter("{*}sheet")}
        self._done: set[str] = set()  # the parts that are written or left out
        if part := host.related(host.workbook, "styles"):
            self._styles_part, root = part, host.xml(part)
        else:
            self._styles_part = f"{self._folder}/styles.xml"
            root = etree.Element(
                sibling_tag(self._workbook, "styleSheet"), nsmap={None: etree.QName(self._workbook).namespace or ""}
            )
            self._relate("styles", self._styles_part)
        self._styles = Styles(root)

    def _declare(self, part: str, content_type: str) -> None:
        etree.SubElement(
            self._types, sibling_tag(self._types, "Override"), PartName=f"/{part}", ContentType=content_type
        )

    def _relate(self, kind: str, part: str) -> str:
        """Make a part the workbook's, and return the relation's id."""
        taken = {own.get("Id") for own in self._relations}
        id = next(id for number in range(len(taken), 2 * len(taken) + 1) if (id := f"rId{number + 1}") not in taken)
        target = posixpath.relpath(part, self._folder)
        etree.SubElement(
            self._relations,
            sibling_tag(self._relations, "Relationship"),
            Id=id,
            Type=_RELATION.format(kind),
            Target=target,
        )
        self._declare(part, _TYPE.format(kind))
        return id

    def _write(self, part: str, root: Element) -> None:
        self._done.add(part.lower())
        self._archive.writestr(part, _serialised(root))

    def _copy(self, package: Package, part: str, name: str) -> None:
        self._done.add(name.lower())
        with package.open(part) as source, self._archive.open(name, "w") as target:
            shutil.copyfileobj(source, target)

    def _write_sheet(
        self, package: Package, part: str, name: str, additions: Additions | None, guest: Guest | None
    ) -> None:
        """Its rows pass through a file, because what stands before them is known only after the last."""
        with tempfile.TemporaryFile(dir=self._scratch) as rows, package.open(part) as source:
            stream, at = SheetStream(source), 0
            for at, row in stream:
                if guest:
                    guest.move_row(row)
                if additions:
                    additions.extend_row(at, row, self._styles)
                start, _, rest = etree.tostring(row, encoding="UTF-8", with_tail=False).partition(b">")
                is_inherited = row.nsmap == row.getparent().nsmap
                rows.write((_DECLARATION.sub(b"", start) if is_inherited else start) + b">" + rest)
            root = stream.root
            if guest:
                guest.move_sheet(root, {r.id for r in package.relations(part) if r.kind in MOVABLE})
            if additions:
                additions.extend_sheet(root, at)
            root.find("{*}sheetData").append(etree.Comment(_ROWS))
            head, _, tail = _serialised(root).partition(f"<!--{_ROWS}-->".encode())
            self._done.add(name.lower())
            with self._archive.open(name, "w", force_zip64=rows.tell() > zipfile.ZIP64_LIMIT // 2) as target:
                target.write(head)
                rows.seek(0)
                shutil.copyfileobj(rows, target)
                target.write(tail)

    def extend_host(self, additions: Mapping[str, Additions]) -> None:
        host = self._host
        for name, own in additions.items():
            part = host.worksheets[name]
            self._write_sheet(host, part, part, own, None)
            for relation in host.relations(part):
                if relation.kind == "table" and relation.part:
                    own.extend_table(table := host.xml(relation.part))
                    self._write(relation.part, table)

    def _carry(
        self, package: Package, part: str, prefix: str, types: Mapping[str, str], *, is_sheet: bool = False
    ) -> None:
        """Copy what a guest's part refers to, each under its name with `prefix`."""

        def renamed(part: str) -> str:
            return posixpath.join(posixpath.dirname(part), prefix + posixpath.basename(part))

        if not (relations := package.relations(part)):
            return
        root = relations[0].element.getparent()
        for relation in relations:
            if is_sheet and relation.kind not in MOVABLE:
                root.remove(relation.element)
                self._losses.add("tables, pivots or controls of later workbooks became plain cells", 1)
            elif (target := relation.part) and target in package:
                relation.element.set("Target", posixpath.relpath(renamed(target), posixpath.dirname(part)))
                if renamed(target).lower() not in self._done:
                    self._copy(package, target, renamed(target))
                    self._declare(
                        renamed(target),
                        types.get(f"/{target}".lower())
                        or types.get(target.rpartition(".")[2].lower(), "application/octet-stream"),
                    )
                    self._carry(package, target, prefix, types)
        self._write(relations_part(renamed(part)), root)

    def add_guest(self, package: Package, additions: Mapping[str, Additions], prefix: str) -> None:
        names = {name: sheet_name(name, self._names) for name in package.worksheets}
        guest = Guest(
            package, self._host, self._styles, self._losses, is_renamed=any(old != new for old, new in names.items())
        )
        types = {
            (own.get("PartName") or own.get("Extension", "")).lower(): own.get("ContentType")
            for own in package.xml(CONTENT_TYPES).iter(etree.Element)
        }
        states = {
            sheet.get("name"): sheet.get("state", "visible") for sheet in package.xml(package.workbook).iter("{*}sheet")
        }
        sheets = self._workbook.find("{*}sheets")
        for name, part in package.worksheets.items():
            new_part = posixpath.join(posixpath.dirname(part), prefix + posixpath.basename(part))
            self._write_sheet(package, part, new_part, additions.get(name), guest)
            self._carry(package, part, prefix, types, is_sheet=True)
            entry = deepcopy(sheets[0])
            key = next(key for key, value in entry.items() if key.endswith("}id") and value == relation_id(entry))
            number = max(int(sheet.get("sheetId", 0)) for sheet in sheets) + 1
            entry.attrib.update(
                {
                    "name": names[name],
                    "sheetId": str(number),
                    "state": states[name],
                    key: self._relate("worksheet", new_part),
                }
            )
            sheets.append(entry)

    def _drop_macros(self) -> None:
        """Excel refuses a file named .xlsx that has any."""
        for own in list(self._relations):
            if own.get("Type", "").endswith("/vbaProject"):
                self._relations.remove(own)
                self._losses.add("workbooks lost their macros, which .xlsx cannot hold", 1)
        self._done.update(part.lower() for part in self._host.parts if "vbaproject" in part.lower())
        for own in list(self._types):
            if "vbaproject" in own.get("ContentType", "").lower() and own.get("PartName"):
                self._types.remove(own)
            elif own.get("PartName", "").lower() == f"/{self._host.workbook}".lower():
                own.set("ContentType", _TYPE.format("sheet.main"))

    def finish(self) -> None:
        host = self._host
        self._drop_macros()
        self._write(CONTENT_TYPES, self._types)
        self._write(host.workbook, self._workbook)
        self._write(relations_part(host.workbook), self._relations)
        self._write(self._styles_part, self._styles.root)
        for part in host.parts:
            if part.lower() not in self._done:
                self._copy(host, part, part)


def bind(books: Sequence[Book], path: Path, losses: Losses) -> None:
    with Package(books[0].path) as host, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        binding = _Binding(host, archive, path.parent, losses)
        binding.extend_host(books[0].additions)
        # The host may be an earlier result, with guests of its own.
        for number, book in enumerate(books[1:], len(host.parts)):
            with Package(book.path) as package:
                binding.add_guest(package, book.additions, f"book{number}-")
        binding.finish()
