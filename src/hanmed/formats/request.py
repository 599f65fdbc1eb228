"""What a reader is asked for, and what it gives."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.formats.tables.sheet import Sheet

# A reader yields the error in place of a damaged record, and raises it if the file is no use at all.
Records = Iterator[Document | HanmedError]
Labels = Literal["ignore", "require", "if_any"]
Choice = Mapping[str, Sequence[str]]  # the text columns of some of a file's sheets, by name. None of them skips it
KEYS = ""  # stands for a sheet in a file that has keys instead


class EarlierResultsError(Exception):
    """The file is one that hanmed wrote, and the request does not take those."""


@dataclass(frozen=True)
class Request:
    path: Path
    name: str  # tells the file from the others of its folder
    id_prefix: str
    text_columns: Sequence[str]
    labels: Labels
    takes_results: bool
    expect: Callable[[int], None]  # told roughly how many records the file has, for the progress bar
    tell: Callable[[str], None]  # told what was read, and what was left although it holds no record
    choice: Choice
    show: Callable[[Sequence[Sheet]], None]  # given its sheets once they are laid out, as far as they can be

    def found_results(self) -> None:
        if not self.takes_results:
            raise EarlierResultsError
