"""A batch's files, which are kept whole in the database and unpacked to be read."""

import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from hanmed.formats.request import Choice
from hanmed.formats.tables.sheet import unique_name
from hanmed.formats.values import encodable
from hanmed.review.database import Database

Choices = Mapping[str, Choice | None]  # by a file's place in the batch. None skips it
_UNSAFE = re.compile(r'[\x00-\x1f<>:"|?*]|[. ]$|(?i:^(?=(?:con|prn|aux|nul|com\d|lpt\d)\b))')
_DEEPEST = 8


class File(NamedTuple):
    place: int
    name: str  # with its folders, if it was dropped in one
    path: Path
    top: Path  # itself, or the folder that was dropped


def _safe_name(sent: str) -> str:
    """A relative path that can be written on any system, and that stays within its folder."""
    parts = PurePosixPath(encodable(sent).replace("\\", "/")).parts
    safe = [PurePosixPath(_UNSAFE.sub("_", part)) for part in parts if part.strip("./")][-_DEEPEST:]
    return "/".join(part.stem[:60] + part.suffix[:10] for part in safe) or "_"


def safe_names(sent: Sequence[str]) -> list[str]:
    """No two within a folder are the same, even to a system that ignores case."""
    names: dict[str, str] = {}
    for place, name in enumerate(map(PurePosixPath, map(_safe_name, sent))):
        if len(name.parts) > 1 and str(name).lower() in names:
            name = name.with_stem(f"{name.stem} ({place + 1})")
        names[unique_name(str(name).lower(), names)] = str(name)
    return list(names.values())


def store(db: sqlite3.Connection, batch: int, name: str, stream: IO[bytes]) -> None:
    size = stream.seek(0, 2)
    stream.seek(0)
    added = db.execute("INSERT INTO files VALUES (?, ?, zeroblob(?))", (batch, name, size))
    with db.blobopen("files", "content", added.lastrowid or 0) as blob:
        shutil.copyfileobj(stream, blob)


def names_of(db: sqlite3.Connection, batch: int) -> dict[int, str]:
    """By their rows in the table, in order."""
    return dict(db.execute("SELECT rowid, name FROM files WHERE batch = ? ORDER BY rowid", (batch,)).fetchall())


def scratch(database: Database, batch: int) -> tempfile.TemporaryDirectory[str]:
    """A private folder for the batch's files. If a kill leaves it behind, it goes when the batch does."""
    return tempfile.TemporaryDirectory(prefix=f"scratch-{batch}-", dir=database.folder, ignore_cleanup_errors=True)


def remove_scratch(database: Database, batch: int) -> None:
    for left in database.folder.glob(f"scratch-{batch}-*"):
        shutil.rmtree(left, ignore_errors=True)


@contextmanager
def unpacked(database: Database, batch: int, choices: Choices) -> Iterator[list[File]]:
    """Those that are not skipped, as they were dropped, for as long as the block lasts."""
    with scratch(database, batch) as folder:
        found = []
        with database.transaction() as db:
            for place, (row, name) in enumerate(names_of(db, batch).items()):
                if choices.get(str(place), {}) is None:
                    continue
                top, *below = _safe_name(name).split("/")
                root = Path(folder, "in" if below else str(place), top)
                found.append(File(place, name, path := root.joinpath(*below), root))
                path.parent.mkdir(parents=True, exist_ok=True)
                with db.blobopen("files", "content", row, readonly=True) as blob, path.open("wb") as stream:
                    shutil.copyfileobj(blob, stream)
        yield found
