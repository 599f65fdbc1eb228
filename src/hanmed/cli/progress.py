"""Progress, on standard error and only where someone is watching."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

Item = TypeVar("Item")

_QUIET_SECONDS = 1.0


def with_bar(items: Iterable[Item], description: str, total: Callable[[], int]) -> Iterator[Item]:
    """The items, with a bar once they have taken long enough to need one."""
    remaining = iter(items)
    deadline = time.monotonic() + _QUIET_SECONDS
    watched = sys.stderr.isatty()
    for done, item in enumerate(remaining):
        if watched and time.monotonic() > deadline:
            # Imported late: rich takes longer to load than a short report takes to read.
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            columns = *Progress.get_default_columns(), MofNCompleteColumn()
            with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
                task = bar.add_task(description)
                for count, later in enumerate(chain([item], remaining), done + 1):
                    yield later
                    bar.update(task, completed=count, total=max(total(), count))
            return
        yield item


class TerminalReporter:
    def say(self, message: str) -> None:
        print(message, file=sys.stderr, flush=True)

    def track(self, items: Sequence[Item], description: str) -> Iterable[Item]:
        return with_bar(items, description, items.__len__)
