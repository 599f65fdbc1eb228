"""A column of texts to columns of results."""

from collections.abc import Iterable, Sequence
from typing import Any

from hanmed.extraction.model import Model


def result_columns(model: Model, texts: Sequence[str | None], results: Iterable[str]) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {result: [] for result in results}
    documents = model.pipe(text for text in texts if text is not None)
    for text in texts:
        found = {} if text is None else next(documents).to_dict()
        for result, column in columns.items():
            column.append(found.get(result))
    return columns
