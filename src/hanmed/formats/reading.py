"""Finds the files that the user means, and reads each with the module for its format."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from hanmed.document import Document
from hanmed.errors import HanmedError
from hanmed.formats import bio, brat, excel, records, table
from hanmed.formats.text import read_text

_WORKBOOKS = (".xlsx", ".xlsm", ".xls")
_TAG_COLUMNS = (".bio", ".bioes", ".bmes", ".conll", ".iob")
_JSON = (".jsonl", ".json", ".ndjson")
_READABLE = (".txt", *_JSON, *_WORKBOOKS, *_TAG_COLUMNS)
# Records in these must not be left out of a folder's results in silence.
_UNREADABLE_RECORDS = (".csv", ".tsv", ".doc", ".docx", ".pdf", ".parquet", ".rtf", ".wps", ".et")
MAX_FILE_BYTES = 1 << 30


def _natural_order(path: Path) -> list[str]:
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]


def _find_files(paths: Iterable[Path]) -> list[tuple[Path, str]]:
    """Each file to read, with the name that tells it from the others of its folder."""
    files = []
    for path in paths:
        if path.is_dir():
            found = [
                (file, file.relative_to(path).with_suffix("").as_posix())
                for file in sorted(path.rglob("*"), key=_natural_order)
                if file.suffix.lower() in _READABLE + _UNREADABLE_RECORDS
                and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
                and not file.is_dir()
            ]
            if not found:
                raise HanmedError(f"{path}: the folder has no .txt, .xlsx or .jsonl files.")
            files += found
        else:
            files.append((path, path.stem))
    for file, _ in files:
        if not file.exists():
            raise HanmedError(f"{file}: no such file or folder.")
        if file.suffix.lower() not in _READABLE:
            raise HanmedError(f"{file}: cannot read this kind of file. Save it as .xlsx, .txt or .jsonl.")
        if not 0 < (size := file.stat().st_size) <= MAX_FILE_BYTES:
            raise HanmedError(f"{file}: the file is {'over 1 GiB. Split it' if size else 'empty'}.")
    return files


class Source:
    """The documents of files and folders, in order. With `gold`, they must have labels."""

    def __init__(self, paths: Iterable[Path], *, text_columns: Sequence[str] = (), gold: bool = False) -> None:
        self._files = _find_files(paths)  # now, so that a wrong name fails before any work is done
        self._text_columns, self._gold = list(text_columns), gold
        self._expected = len(self._files)
        self.paths = [path for path, _ in self._files]

    def expected(self) -> int:
        """About how many documents there are. A file counts as one until it has been opened."""
        return self._expected

    def __iter__(self) -> Iterator[Document]:
        for path, name in self._files:
            documents, count = self._open(path, name)
            self._expected += count - 1
            empty = True
            for document in documents:
                empty = False
                yield document
            if empty:
                raise HanmedError(f"{path}: the file has no records.")

    def _open(self, path: Path, name: str) -> tuple[Iterable[Document], int]:
        """A file's documents, and about how many they are."""
        suffix, gold, columns = path.suffix.lower(), self._gold, self._text_columns
        prefix = f"{name}:" if len(self._files) > 1 else ""  # a row number alone would not say which file
        if suffix in _WORKBOOKS:
            book = excel.read(path)
            rows = sum(len(sheet.rows[1:]) for sheet in book)
            return table.documents(book, str(path), id_prefix=prefix, text_columns=columns, gold=gold), rows
        if gold and suffix == ".txt" and (annotations := brat.annotations_of(path)):
            return [brat.read(path, annotations)], 1
        content = read_text(path)
        if not content.strip():
            raise HanmedError(f"{path}: the file is empty.")
        if suffix in (".txt", *_JSON) and records.is_lines(content, suffix):
            return records.parse_lines(content, path, id_prefix=prefix, text_keys=columns, gold=gold), content.count(
                "\n"
            ) or 1
        if suffix in _JSON:
            documents = list(records.parse(content, path, id_prefix=prefix, text_keys=columns, gold=gold))
        elif suffix in _TAG_COLUMNS or (gold and bio.looks_like(content)):
            documents = list(bio.parse(content, path))
        elif gold:
            raise HanmedError(f"{path}: no labels. Expected {path.stem}.ann beside it, tag columns or JSON Lines.")
        else:
            documents = [Document(content, id=name)]
        return documents, len(documents)
