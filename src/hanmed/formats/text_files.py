"""Text and JSON files, whose content says more of their format than their name does."""

from itertools import islice
from pathlib import Path

from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.formats import records
from hanmed.formats.labelled import bio, brat
from hanmed.formats.request import Records, Request
from hanmed.formats.tables import delimited
from hanmed.formats.text import read_lines, read_text


def unlabelled(path: Path) -> HanmedError:
    return HanmedError(f"{path}: no labels. Expected {path.stem}.ann beside a .txt file, tag columns or JSON.")


def is_a_tag_file(path: Path) -> bool:
    """Whether its first lines are tokens and tags, whatever its name."""
    try:
        lines = list(islice(filter(str.strip, read_lines(path)), 3))
    except (HanmedError, UnicodeError):
        return False
    return bool(lines) and all(line.startswith("-DOCSTART-") or bio.looks_like(line) for line in lines)


def read(request: Request) -> Records:
    path, suffix = request.path, request.path.suffix.lower()
    if request.labels != "ignore" and suffix == ".txt" and (annotations := brat.annotations_of(path)):
        yield brat.read(path, annotations, request.name)
        return
    first = next((line for line in read_lines(path) if line.strip()), None)
    if first is None:
        raise HanmedError(f"{path}: the file is empty.")
    if records.is_lines(first, suffix):
        yield from records.of_one_shape(records.read_line_by_line(request), request)
    elif suffix != ".txt":
        yield from records.of_one_shape(records.read_whole(request), request)
    elif request.labels != "ignore" and bio.looks_like(first):
        yield from bio.read(request)
    elif delimited.looks_like(path):
        yield from delimited.read(request)
    else:
        yield Document(read_text(path), id=request.name) if request.labels != "require" else unlabelled(path)
