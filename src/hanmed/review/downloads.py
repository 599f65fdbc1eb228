"""Writes a batch out: the user's own table with the corrections, or the reviewed records as training data."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hanmed.core.document import Document
from hanmed.errors import HanmedError
from hanmed.formats.reading import Source
from hanmed.formats.writing import Output
from hanmed.review import batches, records
from hanmed.review.batches import Batch
from hanmed.review.database import Database


def write_results(database: Database, batch: Batch, path: Path) -> None:
    if batch.state != "done":
        raise HanmedError("This batch has not been read to its end, so its table would lack rows.")
    with batches.unpacked(database, batch.id) as files:
        read = iter(Source(files, text_columns=batch.text_columns, on_error=lambda _: None))

        def documents() -> Iterator[Document]:
            # The files are read again for the rows' places. A row gets only the result of its own text.
            for record in records.in_order(database, batch.id):
                source, document = next(read, None), record.document
                same = source and (source.id, source.text) == (document.id, document.text)
                yield replace(document, row=source.row, meta=source.meta) if source and same else document
            if next(read, None):  # it was damaged to an earlier reader, or its batch has just been deleted
                raise HanmedError("The files now give more records than this batch has. Add them as a new batch.")

        Output(path, []).write(documents(), batch.labels, batch.task)


def write_training_data(database: Database, batch: Batch, path: Path) -> None:
    """Without the other columns, which training does not need and which often identify the patient."""
    if not batch.reviewed:
        raise HanmedError("No record has been accepted yet, so there is no training data.")
    reviewed = (replace(record.document, meta={}) for record in records.in_order(database, batch.id) if record.reviewed)
    Output(path, []).write(reviewed, batch.labels, batch.task)
