"""Tag columns in BIO, BIOES or BMES: a token and its tag a line, and a blank line between records."""

import re
from collections.abc import Iterator
from pathlib import Path

from hanmed.document import Document, Entity, fields_of
from hanmed.errors import HanmedError

# The token may itself be a space, and other columns may stand between it and the tag.
_LINE = re.compile(r"(\S+|\s?)[ \t](?:.*[ \t])?([BIMESO])(?:[-_](\S+))?\s*")


def looks_like(content: str) -> bool:
    return bool(_LINE.fullmatch(content.lstrip("\r\n").partition("\n")[0]))


def parse(content: str, path: Path) -> Iterator[Document]:
    """Tags without a label (B, M, E, S) are word boundaries, and give a document its `words`."""
    rows: list[tuple[str, str, str]] = []
    count = 0
    for number, line in enumerate([*re.split(r"\r\n?|\n", content), ""], 1):
        if line.strip() and not line.startswith("-DOCSTART-"):
            match = _LINE.fullmatch(line)
            if not match:
                raise HanmedError(f"{path}, line {number}: expected a character and its tag, as in '肺 B-SITE'.")
            rows.append((match[1] or " ", match[2], match[3] or ""))
        elif rows:
            count += 1
            yield _document(rows, f"{path.stem}:{count}")
            rows = []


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
