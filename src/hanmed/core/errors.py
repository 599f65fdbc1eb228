"""The one exception that hanmed raises for a problem its user can fix."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class HanmedError(Exception):
    """One line giving the file or value, the cause and the fix. It never quotes a record's text."""


class TextColumnError(HanmedError):
    """A table whose text column the user has to name, from among `headings`."""

    def __init__(self, message: str, headings: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.headings = list(headings)


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Around the import of what the base install lacks."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise HanmedError(f'This needs {error.name}. In the hanmed checkout, run: pip install ".[{extra}]"') from None
