"""Extraction over a pandas or Spark DataFrame."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

from hanmed.core.errors import HanmedError, needs_extra
from hanmed.extraction.model import Model, load

__all__ = ["extract"]

Frame = TypeVar("Frame")
_RESULTS = ("entities", "fields", "status", "needs_review", "review_reasons")


def extract(
    frame: Frame,
    model: str | Path | Model,
    *,
    column: str = "text",
    results: Sequence[str] = ("entities", "needs_review"),
    prefix: str = "",
) -> Frame:
    """A new frame with a column for each of `results`, named with `prefix`. A null text has null results."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(frame).__mro__ if kind.__name__ == "DataFrame"}
    if type(frame).__module__.startswith("pyspark.pandas") or not libraries & {"pandas", "pyspark"}:
        raise TypeError(f"frame must be a pandas or a Spark SQL DataFrame, not {type(frame).__name__}.")
    theirs = list(cast(Any, frame).columns)
    if theirs.count(column) != 1:
        cause = "more than one" if column in theirs else "no"
        raise HanmedError(f"The frame has {cause} column {column} among {', '.join(map(str, theirs))}. Pass column=.")
    loaded = model if isinstance(model, Model) else load(model)
    known = [*_RESULTS, *(field.key for field in loaded.task.schema.values)]
    if not results or not set(results) <= set(known):
        raise HanmedError(f"results must be a list of some of {', '.join(known)}.")
    names = {result: prefix + result for result in results}
    # Spark ignores the case of a column's name.
    if taken := [name for name in names.values() if name.lower() in {str(own).lower() for own in theirs}]:
        raise HanmedError(f'The frame already has a column {taken[0]}. Drop it, or pass a prefix such as "hanmed_".')
    if "pandas" in libraries:
        from hanmed.frames import pandas

        return cast(Frame, pandas.extract(frame, loaded, column, names))
    with needs_extra("spark"):
        from hanmed.frames import spark
    return cast(Frame, spark.extract(cast(Any, frame), loaded, column, names))
