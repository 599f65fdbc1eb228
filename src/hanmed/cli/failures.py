"""What a job could not read: damaged files and records, and records whose text is none."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator

from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.core.reasons import EMPTY, UNREAD_REASONS, Reason

_NAMED = 5


class Failures:
    """Names each at once and lets the rest go on. Afterwards the command exits with status 1."""

    def __init__(self) -> None:
        self.count = 0
        self.records = 0
        self._latest: HanmedError | None = None
        self._unread = Counter[Reason]()
        self._unread_ids: dict[Reason, list[str]] = {}

    def __call__(self, error: HanmedError) -> None:
        # One is held back, to end the command with if nothing can be read.
        self._release()
        self.count += 1
        self._latest = error

    def note(self, message: str) -> None:
        print(message, file=sys.stderr)

    def _release(self) -> None:
        if self._latest:
            print(self._latest, file=sys.stderr)
            self._latest = None

    def watching(self, documents: Iterable[Document]) -> Iterator[Document]:
        """The documents. If all of them failed, this raises, so that no empty output is written."""
        for document in documents:
            self._release()
            self.records += 1
            yield document
        if not self.records:
            raise self._latest or HanmedError("Nothing was read. To read earlier results, name their file.")
        self._release()

    def counting(self, results: Iterable[Document]) -> Iterator[Document]:
        """The results, of which it counts those that were not read, or not whole."""
        for document in results:
            for reason in document.review_reasons:
                if reason in UNREAD_REASONS:
                    self._unread[reason] += 1
                    if self._unread[reason] <= _NAMED:
                        self._unread_ids.setdefault(reason, []).append(repr(document.id or "")[1:-1])
            yield document

    def exit(self) -> None:
        for reason, count in self._unread.items():
            ids = ", ".join(self._unread_ids[reason]) + (", ..." if count > _NAMED else "")
            self.note(f"{count:,} records are unread, and flagged ({ids}). {reason.en}")
        if self.count:
            sys.exit(f"{self.count:,} files or records could not be read, or not whole. They are named above.")
        if self._unread.keys() - {EMPTY}:
            sys.exit(1)
