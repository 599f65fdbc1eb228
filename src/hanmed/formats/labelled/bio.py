"""Tag columns in BIO, BIOES or BMES: a token and its tag a line, and a blank line between records."""

import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from hanmed.core.document import Document, Entity, fields_of, flat_entities
from hanmed.errors import HanmedError
from hanmed.formats.losses import Losses
from hanmed.formats.request import Records, Request
from hanmed.formats.text import read_lines

# The token may itself be a space, and other columns may stand between it and the tag.
_LINE = re.compile(r"(\S+|\s?)[ \t](?:.*[ \t])?([BIMESO])(?:[-_](\S+))?\s*")


def looks_like(first_line: str) -> bool:
    return bool(_LINE.fullmatch(first_line))


def read(request: Request) -> Records:
    """Tags without a label (B, M, E, S) are word boundaries, and give a document its `words`."""
    rows: list[tuple[str, str, str]] = []
    damaged, count = None, 0
    for number, line in enumerate(chain(read_lines(request.path), [""]), 1):
        if line.strip() and not line.startswith("-DOCSTART-"):
            if match := _LINE.fullmatch(line):
                rows.append((match[1] or " ", match[2], match[3] or ""))
            else:
                cause = "expected a character and its tag, as in '肺 B-SITE'"
                damaged = damaged or HanmedError(f"{request.path}, line {number}: {cause}.")
        elif rows or damaged:
            count += 1
            yield damaged or _document(rows, f"{request.name}:{count}")
            rows, damaged = [], None


def _document(rows: list[tuple[str, str, str]], id: str) -> Document:
    text = "".join(token for token, _, _ in rows)
    spans: list[tuple[int, int, str]] = []
    start, open_label = 0, None
    for token, part, label in rows:
        end = start + len(token)
        if part in "IME" and label == open_label:
            spans[-1] = spans[-1][0], end, label
        elif part != "O":
            spans.append((start, end, label))  # as in IOB1, a stray I opens an entity
        start, open_label = end, label if part in "BIM" else None
    entities = [Entity(s, e, label, text[s:e]) for s, e, label in spans if label]
    words = [(s, e) for s, e, label in spans if not label]
    return Document(text, id=id, entities=entities, fields=fields_of(entities), words=words or None)


def write(documents: Iterable[Document], path: Path, losses: Losses, *, with_ends: bool) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as stream:
        for document in documents:
            entities = flat_entities(document.entities)
            text = re.sub(r"[\s\0\ufeff]", " ", document.text)
            losses.add("entities inside longer ones were left out", len(document.entities) - len(entities))
            losses.add("records had their line breaks and tabs made spaces", text != document.text)
            losses.add("empty records were left out", not text)
            tags = ["O"] * len(text)
            for entity in entities:
                parts = ["B", *"I" * (entity.end - entity.start - 1)]
                if with_ends:
                    parts[-1] = "E" if len(parts) > 1 else "S"
                label = losses.without_spaces(entity.label)
                tags[entity.start : entity.end] = [f"{part}-{label}" for part in parts]
            stream.writelines(f"{character} {tag}\n" for character, tag in zip(text, tags, strict=True))
            stream.write("\n")
