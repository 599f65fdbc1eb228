"""Finds the files that the user means, and reads each with the module for its format."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from hanmed.core.document import MAX_RECORD_CHARACTERS, Document
from hanmed.core.errors import HanmedError
from hanmed.formats import folders
from hanmed.formats.folders import Skipped
from hanmed.formats.registry import READABLE, Format
from hanmed.formats.request import KEYS, Choice, EarlierResultsError, Labels, Records, Request
from hanmed.formats.tables.sheet import Sheet
from hanmed.formats.text_files import is_a_tag_file, unlabelled

STANDARD_INPUT = Path("-")
# A folder of training data may hold anything beside it, but records in these must not be left out.
_DOCUMENTS = (".doc", ".rtf", ".wps", ".et", ".odt", ".ods")


class _File(NamedTuple):
    path: Path
    name: str  # tells it from the others of its folder
    in_folder: bool


def _files_of(path: Path, labels: Labels) -> list[_File | Skipped]:
    def is_readable(file: Path) -> bool:
        return file.suffix.lower() in READABLE or (labels != "ignore" and is_a_tag_file(file))

    if path == STANDARD_INPUT or path.is_file():
        return [_File(path, path.stem, False)]
    if not path.is_dir():
        raise HanmedError(f"{path}: no such file or folder.")
    found = [
        _File(file, file.relative_to(path).with_suffix("").as_posix(), True) if isinstance(file, Path) else file
        for file in folders.walk(path, is_readable)
    ]
    if not any(isinstance(file, _File) or file.may_hold_records for file in found):
        raise HanmedError(f"{path}: the folder has no records, such as .txt, .xlsx, .csv or .jsonl files.")
    return found


def _by_content(request: Request) -> Format | None:
    """Corpora name their tag files as they like: .dev, .char, .train."""
    return READABLE[".bio"] if request.labels != "ignore" and is_a_tag_file(request.path) else None


def _read_file(request: Request) -> Records:
    path, suffix = request.path, request.path.suffix.lower()
    if path == STANDARD_INPUT:
        with tempfile.TemporaryDirectory(prefix="hanmed-") as scratch:  # private, and readers need to seek
            with (copy := Path(scratch, "standard input.txt")).open("wb") as stream:
                shutil.copyfileobj(sys.stdin.buffer, stream)
            yield from _read_file(replace(request, path=copy, name="1"))
    elif not (own := READABLE.get(suffix) or _by_content(request)):
        raise HanmedError(f"{path}: cannot read this kind of file. Save it as .xlsx, .csv, .docx, .txt or .jsonl.")
    elif not path.stat().st_size:
        raise HanmedError(f"{path}: the file is empty.")
    elif request.labels == "require" and not own.holds_labels:
        raise unlabelled(path)
    else:
        yield from own.load(own.reader)(request)


def _checked(request: Request) -> Records:
    path, found = request.path, None
    try:
        for found in _read_file(request):
            if isinstance(found, Document) and len(found.text) > MAX_RECORD_CHARACTERS:
                found = HanmedError(f"{path}, record {found.id}: over {MAX_RECORD_CHARACTERS:,} characters. Split it.")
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


def _raise(error: HanmedError) -> None:
    raise error


def _ignore(*_: object) -> None:
    pass


class Source:
    """The documents of files and folders, in order.

    A damaged file or record goes to `on_error`. If that returns, the rest are still read. `on_note` is told which
    columns were read, and what was passed over although it holds no record. A folder's earlier results are not
    read unless labels are wanted. Nor is `output`, if it is among them. `choices` overrule `text_columns` for
    single sheets, and `on_sheets` is shown each table's.
    """

    def __init__(
        self,
        paths: Iterable[Path],
        *,
        text_columns: Sequence[str] = (),
        labels: Labels = "ignore",
        output: Path | None = None,
        on_error: Callable[[HanmedError], None] = _raise,
        on_note: Callable[[str], None] = _ignore,
        choices: Mapping[Path, Choice] | None = None,
        on_sheets: Callable[[Path, Sequence[Sheet]], None] = _ignore,
    ) -> None:
        self._choices, self._on_sheets = choices or {}, on_sheets
        self._text_columns, self._labels, self._on_error, self._on_note = text_columns, labels, on_error, on_note
        files = [file for path in paths for file in _files_of(path, labels)]  # a wrong name fails before any work
        self._files = [self._unless_earlier_output(file, output) for file in files] if output else files
        self.current: Path | None = None  # the file that is being read
        self._count = self._expected = sum(isinstance(file, _File) for file in self._files)
        self.paths = [file.path for file in self._files if isinstance(file, _File) and file.path != STANDARD_INPUT]

    def _unless_earlier_output(self, file: _File | Skipped, output: Path) -> _File | Skipped:
        """This job's own outputs are judged first, so that it may replace them."""
        is_beside = file.path.parent.resolve() == output.parent.resolve() and file.path.stem.startswith(output.stem)
        if isinstance(file, _File) and file.in_folder and is_beside:
            try:
                next(_checked(self._request(file, "", _ignore, _ignore)))
            except EarlierResultsError:
                return Skipped(file.path, "it holds hanmed's earlier results", False)
        return file

    def _request(self, file: _File, prefix: str, expect: Callable[[int], None], tell: Callable[[str], None]) -> Request:
        takes_results = not file.in_folder or self._labels != "ignore"
        choice, show = self._choices.get(file.path, {}), partial(self._on_sheets, file.path)
        columns = choice.get(KEYS, self._text_columns)
        return Request(file.path, file.name, prefix, columns, self._labels, takes_results, expect, tell, choice, show)

    def expected(self) -> int:
        """About how many documents there are. A file counts as one until it has been opened."""
        return self._expected

    def _expect(self, count: int) -> None:
        self._expected += count - 1

    def _pass_over(self, skipped: Skipped) -> None:
        is_job = self._on_error is not _raise and self._labels != "require"
        if skipped.may_hold_records and (is_job or skipped.path.suffix.lower() in _DOCUMENTS):
            self._on_error(HanmedError(f"{skipped.path}: {skipped.cause}."))
        else:
            self._on_note(f"{skipped.path}: skipped: {skipped.cause}.")

    def __iter__(self) -> Iterator[Document]:
        for file in self._files:
            self.current = file.path
            if isinstance(file, Skipped):
                self._pass_over(file)
                continue
            prefix = f"{file.name}:" if self._count > 1 else ""  # a row number alone would not say which file
            try:
                tell_once = cache(self._on_note)
                for found in _checked(self._request(file, prefix, self._expect, tell_once)):
                    if isinstance(found, Document):
                        yield found
                    else:
                        self._on_error(found)
            except EarlierResultsError:
                self._pass_over(Skipped(file.path, "it holds hanmed's earlier results", False))
