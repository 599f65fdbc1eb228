"""Results as columns of a pandas DataFrame."""

from typing import Any

import pandas as pd

from hanmed.core.errors import HanmedError
from hanmed.extraction.model import Model
from hanmed.frames.columns import result_columns

_TYPES = {"needs_review": "boolean", "status": "string"}


def extract(frame: Any, model: Model, column: str, names: dict[str, str]) -> Any:
    texts = frame[column].astype(object).to_numpy(na_value=None)
    for position, text in enumerate(texts):
        if not isinstance(text, str | None):
            raise HanmedError(f"Column {column} holds {type(text).__name__} at position {position}. It must hold text.")
    extended = frame.copy()
    for result, values in result_columns(model, texts, names).items():
        # A bare array, because an index with duplicates cannot be aligned.
        extended[names[result]] = pd.Series(values, dtype=_TYPES.get(result, object)).array
    return extended
