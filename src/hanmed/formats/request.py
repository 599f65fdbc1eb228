"""What a reader is asked for, and what it gives."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hanmed.core.document import Document
from hanmed.errors import HanmedError

# A reader yields the error in place of a damaged record, and raises it if the file is no use at all.
Records = Iterator[Document | HanmedError]
Labels = Literal["ignore", "require", "if_any"]


@dataclass(frozen=True)
class Request:
    path: Path
    name: str  # tells the file from the others of its folder
    id_prefix: str
    text_columns: Sequence[str]
    labels: Labels
    expect: Callable[[int], None]  # told roughly how many records the file has, for the progress bar
