"""The review database's file and format, which docs/review.md describes. Stored databases must always open."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from hanmed.core.errors import HanmedError

FILE = "reviews.sqlite"
_APPLICATION = int.from_bytes(b"hmed")

# Step n takes a database from format n to format n + 1. A released step never changes.
_STEPS = [
    """
    CREATE TABLE batches (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        created TEXT NOT NULL,
        model TEXT NOT NULL,
        task TEXT,
        labels TEXT NOT NULL,
        text_columns TEXT NOT NULL,
        state TEXT NOT NULL,
        expected INTEGER NOT NULL DEFAULT 0,
        problems TEXT NOT NULL DEFAULT '{}'
    );
    CREATE TABLE files (
        batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
        name TEXT NOT NULL,
        content BLOB NOT NULL
    );
    CREATE INDEX files_of_batch ON files (batch);
    CREATE TABLE records (
        batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
        number INTEGER NOT NULL,
        flagged INTEGER NOT NULL,
        reviewed INTEGER NOT NULL DEFAULT 0,
        revision INTEGER NOT NULL DEFAULT 0,
        source TEXT NOT NULL,
        result TEXT NOT NULL,
        correction TEXT,
        PRIMARY KEY (batch, number)
    );
    CREATE INDEX queue ON records (batch, flagged, number, reviewed);
    CREATE TABLE totals (
        batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
        chart TEXT NOT NULL,
        value TEXT NOT NULL,
        count INTEGER NOT NULL,
        PRIMARY KEY (batch, chart, value)
    ) WITHOUT ROWID
    """,
    """
    ALTER TABLE batches ADD COLUMN reading INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE batches ADD COLUMN choices TEXT NOT NULL DEFAULT '{}';
    ALTER TABLE batches ADD COLUMN headings TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE batches ADD COLUMN patient_column TEXT;
    ALTER TABLE batches ADD COLUMN date_column TEXT;
    ALTER TABLE records ADD COLUMN edits TEXT;
    ALTER TABLE records ADD COLUMN spot TEXT;
    CREATE TABLE file_reports (
        batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
        place INTEGER NOT NULL,
        report TEXT NOT NULL,
        PRIMARY KEY (batch, place)
    );
    CREATE TABLE lookups (
        batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
        number INTEGER NOT NULL,
        patient TEXT NOT NULL,
        bars TEXT NOT NULL,
        words TEXT NOT NULL,
        PRIMARY KEY (batch, number)
    );
    CREATE INDEX lookups_of_patient ON lookups (batch, patient);
    CREATE TABLE set_aside (
        batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
        digest TEXT NOT NULL,
        flagged INTEGER NOT NULL,
        reviewed INTEGER NOT NULL,
        revision INTEGER NOT NULL,
        result TEXT NOT NULL,
        correction TEXT,
        edits TEXT
    );
    CREATE INDEX set_aside_of_text ON set_aside (batch, digest);
    DELETE FROM totals
    """,
]
FORMAT = len(_STEPS)


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.path = self.folder / FILE
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(mode=0o600)
        try:
            with self.transaction(writing=True) as db:
                self._migrate(db)
        except sqlite3.DatabaseError as error:
            raise HanmedError(
                f"{self.path}: cannot be opened ({error}). Restore it, or use another --folder."
            ) from None

    def _migrate(self, db: sqlite3.Connection) -> None:
        [application], [version] = (
            db.execute(f"PRAGMA {key}").fetchone() for key in ("application_id", "user_version")
        )
        if application != _APPLICATION and db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise HanmedError(f"{self.path}: not a hanmed review database. Use another --folder.")
        if version > FORMAT:
            raise HanmedError(f"{self.path}: review format {version} is newer than this hanmed. Upgrade hanmed.")
        for number, step in enumerate(_STEPS[version:], version + 1):
            for statement in [
                *step.split(";"),
                f"PRAGMA application_id={_APPLICATION}",
                f"PRAGMA user_version={number}",
            ]:
                db.execute(statement)

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        """All of it is on the disk when the block ends, or none of it."""
        with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA secure_delete = ON")  # a deleted record must not linger in free pages
            db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield db
            db.execute("COMMIT")
