"""brat standoff: NAME.ann beside NAME.txt."""

import re
from pathlib import Path

from hanmed.document import Document, fields_of
from hanmed.errors import HanmedError
from hanmed.formats.spans import StatedSpan, checked_entities
from hanmed.formats.text import read_text

_TEXT_BOUND = re.compile(r"T\S*\t(\S+) (\d+ \d+(?:;\d+ \d+)*)\t(.*)")
# Relations, events, attributes, normalisations and notes, which hanmed does not learn.
_OTHER_ANNOTATION = re.compile(r"[REAMN#*]\S*\t")


def annotations_of(text_path: Path) -> Path | None:
    return next((p for p in map(text_path.with_suffix, (".ann", ".ANN")) if p.is_file()), None)


def read(text_path: Path, annotations: Path) -> Document:
    text = read_text(text_path)
    spans = []
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(annotations)), 1):
        if match := _TEXT_BOUND.match(line):
            label, ranges, quote = match.groups()
            # brat quotes the fragments of a discontinuous span with a space between them.
            at = 0
            for fragment in ranges.split(";"):
                start, end = map(int, fragment.split())
                part = quote[at : at + end - start] if ";" in ranges else quote
                spans.append(StatedSpan(start, end, label, part))
                at += end - start + 1
        elif line.strip() and not _OTHER_ANNOTATION.match(line):
            raise HanmedError(f"{annotations}, line {number}: not brat's 'T1<tab>LABEL START END<tab>TEXT'.")
    entities = checked_entities(text, spans, str(annotations))
    return Document(text, id=text_path.stem, entities=entities, fields=fields_of(entities))
