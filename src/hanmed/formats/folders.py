"""The files of a folder, and the reason for each that is passed over."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

_OF_THE_SYSTEM = re.compile(r"~\$.*|thumbs\.db|desktop\.ini|__macosx", re.IGNORECASE)
_OF_A_JOB = re.compile(r"\..+\.(?:partial|lock)|\.hanmed-\w+")
_OUR_PAGE = b"<title>hanmed</title>"


class Skipped(NamedTuple):
    path: Path
    cause: str
    may_hold_records: bool


def _natural_order(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name)


def _is_our_page(path: Path) -> bool:
    with path.open("rb") as stream:
        return _OUR_PAGE in stream.read(400)


def _file(path: Path, readable: Callable[[Path], bool]) -> Iterator[Path | Skipped]:
    suffix = path.suffix.lower()
    if not path.is_file():
        yield Skipped(path, "it is a broken link, or no ordinary file", True)
    elif readable(path):
        yield path
    elif suffix == ".html" and _is_our_page(path):
        yield Skipped(path, "it holds hanmed's earlier results", False)
    elif suffix != ".ann" or not path.with_suffix(".txt").exists():  # brat's labels go with their text
        yield Skipped(path, "cannot read this kind of file. Save it as .xlsx, .csv, .docx, .txt or .jsonl", True)


def walk(folder: Path, readable: Callable[[Path], bool]) -> Iterator[Path | Skipped]:
    """Everything within a folder, in natural order. `readable` says which files to read."""
    try:
        paths = sorted(folder.iterdir(), key=_natural_order)
    except OSError as error:
        yield Skipped(folder, error.strerror or "cannot be listed", True)
        return
    for path in paths:
        try:
            if _OF_A_JOB.fullmatch(path.name):
                continue
            if path.name.startswith(".") or _OF_THE_SYSTEM.fullmatch(path.name):
                yield Skipped(path, "it is hidden, or the system's own", False)
            elif not path.is_dir():
                yield from _file(path, readable)
            elif path.resolve() != folder.resolve() / path.name:
                yield Skipped(path, f"it links to another folder. To read that, name {path.name}{os.sep} too", True)
            else:
                yield from walk(path, readable)
        except OSError as error:
            yield Skipped(path, error.strerror or "cannot be opened", True)
