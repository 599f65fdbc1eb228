"""Finds the files that the user means, and reads each with the module for its format."""

import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from hanmed.core.document import MAX_RECORD_CHARACTERS, Document
from hanmed.errors import HanmedError, needs_extra
from hanmed.formats import records
from hanmed.formats.labelled import bio, brat
from hanmed.formats.request import Labels, Records, Request
from hanmed.formats.text import read_lines, read_text

STANDARD_INPUT = Path("-")
# Imported when a file needs them, since their libraries are slow to load.
_MODULES = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xls"], "tables.excel"),
    **dict.fromkeys([".csv", ".tsv"], "tables.delimited"),
    **dict.fromkeys([".bio", ".bioes", ".bmes", ".conll", ".iob"], "labelled.bio"),
    ".parquet": "tables.parquet",
    ".docx": "word",
    ".pdf": "pdf",
}
_TEXT = (".txt", ".jsonl", ".json", ".ndjson")
# Records in these must not be left out of a folder's results in silence.
_UNREADABLE = (".doc", ".rtf", ".wps", ".et", ".odt", ".ods")


def _natural_order(path: Path) -> list[str]:
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]


def _files_of(path: Path) -> list[tuple[Path, str]]:
    """Each file to read, with the name that tells it from the others of its folder."""
    if path == STANDARD_INPUT or path.is_file():
        return [(path, path.stem)]
    if not path.is_dir():
        raise HanmedError(f"{path}: no such file or folder.")
    found = [
        (file, file.relative_to(path).with_suffix("").as_posix())
        for file in sorted(path.rglob("*"), key=_natural_order)
        if file.suffix.lower() in (*_MODULES, *_TEXT, *_UNREADABLE)
        and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
        and not file.is_dir()
    ]
    if not found:
        raise HanmedError(f"{path}: the folder has no records, such as .txt, .xlsx, .csv or .jsonl files.")
    return found


def _read_text_file(request: Request) -> Records:
    path, suffix = request.path, request.path.suffix.lower()
    if request.labels != "ignore" and suffix == ".txt" and (annotations := brat.annotations_of(path)):
        yield brat.read(path, annotations, request.name)
        return
    first = next((line for line in read_lines(path) if line.strip()), None)
    if first is None:
        raise HanmedError(f"{path}: the file is empty.")
    if records.is_lines(first, suffix):
        yield from records.read_line_by_line(request)
    elif suffix != ".txt":
        yield from records.read_whole(request)
    elif request.labels != "ignore" and bio.looks_like(first):
        yield from bio.read(request)
    else:
        yield Document(read_text(path), id=request.name) if request.labels != "require" else _unlabelled(path)


def _unlabelled(path: Path) -> HanmedError:
    return HanmedError(f"{path}: no labels. Expected {path.stem}.ann beside a .txt file, tag columns or JSON.")


def _read_file(request: Request) -> Records:
    path, suffix = request.path, request.path.suffix.lower()
    if path == STANDARD_INPUT:
        with tempfile.TemporaryDirectory(prefix="hanmed-") as scratch:  # private, and readers need to seek
            with (copy := Path(scratch, "standard input.txt")).open("wb") as stream:
                shutil.copyfileobj(sys.stdin.buffer, stream)
            yield from _read_file(replace(request, path=copy, name="1"))
    elif suffix in _TEXT:
        yield from _read_text_file(request)
    elif suffix not in _MODULES:
        raise HanmedError(f"{path}: cannot read this kind of file. Save it as .xlsx, .csv, .docx, .txt or .jsonl.")
    elif not path.stat().st_size:
        raise HanmedError(f"{path}: the file is empty.")
    elif request.labels == "require" and suffix in (".docx", ".pdf"):
        raise _unlabelled(path)
    else:
        with needs_extra("parquet"):
            module = import_module(f"hanmed.formats.{_MODULES[suffix]}")
        yield from module.read(request)


def _raise(error: HanmedError) -> None:
    raise error


class Source:
    """The documents of files and folders, in order.

    A damaged file or record goes to `on_error`. If that returns, the rest are still read.
    """

    def __init__(
        self,
        paths: Iterable[Path],
        *,
        text_columns: Sequence[str] = (),
        labels: Labels = "ignore",
        on_error: Callable[[HanmedError], None] = _raise,
    ) -> None:
        self._files = [file for path in paths for file in _files_of(path)]  # a wrong name fails before any work
        self._text_columns, self._labels, self._on_error = text_columns, labels, on_error
        self._expected = len(self._files)
        self.paths = [path for path, _ in self._files if path != STANDARD_INPUT]

    def expected(self) -> int:
        """About how many documents there are. A file counts as one until it has been opened."""
        return self._expected

    def _expect(self, count: int) -> None:
        self._expected += count - 1

    def __iter__(self) -> Iterator[Document]:
        for path, name in self._files:
            prefix = f"{name}:" if len(self._files) > 1 else ""  # a row number alone would not say which file
            for found in self._checked(Request(path, name, prefix, self._text_columns, self._labels, self._expect)):
                if isinstance(found, Document):
                    yield found
                else:
                    self._on_error(found)

    def _checked(self, request: Request) -> Records:
        path, found = request.path, None
        try:
            for found in _read_file(request):
                if isinstance(found, Document) and len(found.text) > MAX_RECORD_CHARACTERS:
                    found = HanmedError(
                        f"{path}, record {found.id}: over {MAX_RECORD_CHARACTERS:,} characters. Split it."
                    )
                yield found
        except HanmedError as error:
            yield error
        except UnicodeError:
            yield HanmedError(f"{path}: damaged part of the way through. Export it again.")
        except OSError as error:
            yield HanmedError(f"{path}: {error.strerror or 'cannot be read'}.")
        else:
            if found is None:
                yield HanmedError(f"{path}: the file has no records.")
