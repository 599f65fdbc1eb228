"""What a writer is asked for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hanmed.core.columns import Column
from hanmed.core.task import Task
from hanmed.formats.losses import Losses

Summary = Callable[[], tuple[str, Iterable[list[Any]]]]  # gives a sheet's name and rows, after the last document


@dataclass(frozen=True)
class Order:
    path: Path  # its parent is scratch space
    format: str
    labels: Sequence[str]
    task: Task
    of_results: bool  # and not gold that is being converted
    losses: Losses
    summary: Summary | None
    chinese: bool | None = None  # the language of what is added to a table, if not that of its headings
    more_columns: Sequence[Column] = ()
