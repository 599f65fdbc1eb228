"""Chooses an output format by its extension, and writes the file whole or not at all."""

from collections.abc import Iterable
from pathlib import Path

from hanmed.atomic import staged
from hanmed.document import Document
from hanmed.errors import HanmedError
from hanmed.formats import records
from hanmed.formats.columns import ResultColumns


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, a path that cannot or must not be written."""
    if path.suffix.lower() not in (".jsonl", ".xlsx") or path.is_dir():
        raise HanmedError(f"{path}: cannot write this kind of file. Name a .xlsx or .jsonl file.")
    if path.exists() and any(path.samefile(source) for source in inputs):
        raise HanmedError(f"{path}: this is also an input, and would be lost. Choose another output.")


def write(documents: Iterable[Document], path: Path, columns: ResultColumns) -> None:
    with staged(path) as draft:
        if path.suffix.lower() == ".xlsx":
            from hanmed.formats import workbook  # XlsxWriter is slow to import

            workbook.write(documents, draft, columns)
        else:
            with draft.open("wb") as stream:
                records.write(documents, stream)
