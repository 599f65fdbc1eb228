"""How long work tells its user what it is doing."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Reporter(Protocol):
    def say(self, message: str) -> None: ...

    def track(self, items: Sequence[Item], description: str) -> Iterable[Item]: ...
