"""brat standoff: NAME.ann beside NAME.txt."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from hanmed.core.document import Document, Entity, fields_of
from hanmed.core.errors import HanmedError
from hanmed.formats.labelled.spans import StatedSpan, checked_entities
from hanmed.formats.order import Order
from hanmed.formats.text import read_text

_TEXT_BOUND = re.compile(r"T\S*\t(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)\t(.*)")
# Relations, events, attributes, normalisations and notes, which hanmed does not learn.
_OTHER_ANNOTATION = re.compile(r"[REAMN#*]\S*\t")


def annotations_of(text_path: Path) -> Path | None:
    return next((p for p in map(text_path.with_suffix, (".ann", ".ANN")) if p.is_file()), None)


def read(text_path: Path, annotations: Path, name: str) -> Document:
    text = read_text(text_path)
    spans, continues = [], []
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(annotations)), 1):
        if match := _TEXT_BOUND.match(line):
            label, ranges, quote = match.groups()
            at = 0  # brat quotes the fragments of a discontinuous span with a space between them
            for fragment in ranges.split(";"):
                start, end = map(int, fragment.split())
                spans.append(StatedSpan(start, end, label, quote[at : at + end - start] if ";" in ranges else quote))
                continues.append(at > 0)
                at += end - start + 1
        elif line.strip() and not _OTHER_ANNOTATION.match(line):
            raise HanmedError(f"{annotations}, line {number}: not brat's 'T1<tab>LABEL START END<tab>TEXT'.")
    entities: list[Entity] = []
    for entity, is_later in zip(checked_entities(text, spans, str(annotations)), continues, strict=True):
        if is_later and text[entities[-1].end : entity.start].isspace():  # brat splits a span at a line end
            start = entities.pop().start
            entity = replace(entity, start=start, text=text[start : entity.end])
        entities.append(entity)
    return Document(text, id=name, entities=entities, fields=fields_of(entities), labelled=True)


def write(documents: Iterable[Document], order: Order) -> None:
    folder, losses = order.path, order.losses
    folder.mkdir()
    for number, document in enumerate(documents, 1):
        # An id is the user's text, and must not choose a path.
        name = re.sub(r"[^\w-]", "_", document.id or "")[:60]
        while not name or (folder / f"{name}.txt").exists():
            name += f"_{number}"
        losses.add("ids that are no file name were changed", name != document.id)
        lines: list[str] = []
        for entity in document.entities:
            parts = list(re.compile(r"[^\r\n]+").finditer(document.text, entity.start, entity.end))
            ranges = ";".join(f"{part.start()} {part.end()}" for part in parts)
            label = losses.without_spaces(entity.label)
            if parts:
                lines.append(f"T{len(lines) + 1}\t{label} {ranges}\t{' '.join(part[0] for part in parts)}\n")
            losses.add("entities lost a line break at an edge", entity.text != entity.text.strip("\r\n"))
        # A reader takes a leading U+FEFF for a byte order mark, so such a text needs one before it.
        mark = "\ufeff" * document.text.startswith("\ufeff")
        (folder / f"{name}.txt").write_bytes((mark + document.text).encode("utf-8", "replace"))
        (folder / f"{name}.ann").write_bytes("".join(lines).encode("utf-8", "replace"))
