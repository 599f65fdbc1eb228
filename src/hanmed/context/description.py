"""What a task adds to a document's spans."""

from typing import Any, NamedTuple


class Description(NamedTuple):
    attributes: list[dict[str, Any]]  # for each span
    status: str | None = None
    needs_review: bool = False
