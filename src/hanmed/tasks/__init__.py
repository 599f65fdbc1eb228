"""The tasks. Each module or package in this folder defines one, as TASK."""

import pkgutil
from collections.abc import Collection
from functools import cache
from importlib import import_module

from hanmed.core.task import PLAIN, Task

_registered: dict[str | None, Task] = {}


@cache
def bundled() -> tuple[Task, ...]:
    return tuple(import_module(f"{__name__}.{module.name}").TASK for module in pkgutil.iter_modules(__path__))


def register(task: Task) -> None:
    """Let this process use a task that is defined outside this folder."""
    _registered[task.name] = task


def every() -> dict[str | None, Task]:
    return {task.name: task for task in bundled()} | _registered


def named(name: str | None) -> Task:
    """The task that a model folder or a batch names. It raises KeyError for an unknown one."""
    return PLAIN if name is None else every()[name]


def with_labels(labels: Collection[str]) -> Task:
    """The first task that has all these labels, or else the plain one."""
    return next((task for task in every().values() if labels and set(labels) <= set(task.schema.labels)), PLAIN)
