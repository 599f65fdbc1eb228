"""The damaged files and records of a batch."""

import sys
from collections.abc import Iterable, Iterator

from hanmed.core.document import Document
from hanmed.errors import HanmedError


class Failures:
    """Names each at once and lets the rest go on. Afterwards the command exits with status 1."""

    def __init__(self) -> None:
        self.count = 0
        self.records = 0
        self._latest: HanmedError | None = None

    def __call__(self, error: HanmedError) -> None:
        # One is held back, to end the command with if nothing can be read.
        self._release()
        self.count += 1
        self._latest = error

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
        if self._latest and not self.records:
            raise self._latest
        self._release()

    def exit(self) -> None:
        if self.count:
            sys.exit(f"{self.count:,} files or records could not be read, and have no result. They are named above.")
