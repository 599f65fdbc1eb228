"""Results as columns of a Spark DataFrame, made on its executors."""

import hashlib
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyspark import SparkContext, SparkFiles, TaskContext
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_type
from pyspark.sql.types import StringType, StructField, StructType

from hanmed.core.errors import HanmedError
from hanmed.extraction.model import Model, load
from hanmed.formats.arrow import result_types
from hanmed.frames.columns import result_columns
from hanmed.tagging.folder import MANIFEST, WEIGHTS

_shipped: set[tuple[str, str]] = set()
_loaded: dict[str, Model] = {}  # in a worker, which Spark keeps from task to task


@cache
def _archives() -> tempfile.TemporaryDirectory[str]:
    """Spark serves a file to each new executor, so the files last as long as the driver."""
    return tempfile.TemporaryDirectory(prefix="hanmed-")


def _ship(context: SparkContext, model: Model) -> str:
    """Send the model to the executors, even a bundled one, so that all run the driver's. Returns its name there."""
    assert model.folder
    name = f"hanmed-{hashlib.sha256(model.identity.encode('utf-8', 'replace')).hexdigest()[:16]}.zip"
    if not (path := Path(_archives().name, name)).exists():
        needed = [file for file in model.folder.checksums if model.device != "cpu" or not file.endswith(WEIGHTS)]
        files = {file: model.folder.read(file) for file in needed} | {MANIFEST: model.folder.manifest_bytes}
        with zipfile.ZipFile(path, "w") as archive:
            for file, content in files.items():
                archive.writestr(file, content)
    if (key := (context.applicationId, name)) not in _shipped:
        context.addArchive(str(path))
        _shipped.add(key)
    return name


def _extend(
    batches: Iterable[pa.RecordBatch], *, archive: str, options: dict[str, Any], column: int, results: list[str]
) -> Iterator[pa.RecordBatch]:
    if archive not in _loaded:
        _loaded[archive] = load(SparkFiles.get(archive), **options)
    model, task = _loaded[archive], TaskContext.get()
    model.threads = max(1, int(task.cpus())) if task else 1
    types = result_types(model.task)
    for batch in batches:
        for result, values in result_columns(model, batch.column(column).to_pylist(), results).items():
            batch = batch.append_column(result, pa.array(values, types[result]))
        yield batch


def extract(frame: DataFrame, model: Model, column: str, names: dict[str, str]) -> DataFrame:
    if not isinstance(kind := frame.schema[column].dataType, StringType):
        raise HanmedError(f"Column {column} is {kind.simpleString()}. It must be a string.")
    if ".connect." in type(frame).__module__:
        raise HanmedError("Spark Connect cannot ship a model folder. Run the job with spark-submit.")
    added = [StructField(result, from_arrow_type(result_types(model.task)[result])) for result in names]
    extend = partial(
        _extend,
        archive=_ship(frame.sparkSession.sparkContext, model),
        options={"terms": model.terms and model.terms.table, "device": model.device},
        column=frame.columns.index(column),
        results=list(names),
    )
    # mapInArrow looks each column up by name, which fails for one with a dot or a twin.
    numbered = frame.toDF(*(f"_{number}" for number in range(len(frame.columns))))
    extended = numbered.mapInArrow(extend, StructType([*numbered.schema.fields, *added]))
    return extended.toDF(*frame.columns, *names.values())
