"""Writes a batch out: the user's own table with the corrections, or the reviewed records as training data."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.core.reasons import INCOMPLETE, UNREAD
from hanmed.formats.reading import Source
from hanmed.formats.writing import Output
from hanmed.review import batches, records
from hanmed.review.batches import Batch
from hanmed.review.database import Database


def _in_their_rows(database: Database, batch: Batch, files: list[Path]) -> Iterator[Document]:
    """The batch's documents, each with its place in the files, which are read again for that.

    A later release may read the files differently. Then a row gets only the result of its own text, or else is
    unread, and a result without a row stands apart.
    """
    stored = Counter(
        (record.document.id, hash(record.document.text)) for record in records.in_order(database, batch.id)
    )
    remaining = (record.document for record in records.in_order(database, batch.id))
    for source in Source(files, text_columns=batch.text_columns, on_error=lambda _: None):
        if not stored[source.id, hash(source.text)]:
            yield replace(source, status=UNREAD, needs_review=True, review_reasons=[INCOMPLETE])
            continue
        for document in remaining:
            stored[document.id, hash(document.text)] -= 1
            if (document.id, document.text) == (source.id, source.text):
                yield replace(document, origin=source.origin, meta=source.meta)
                break
            yield document
    yield from remaining
    batches.get(database, batch.id)  # which fails if it was deleted meanwhile


def write_results(database: Database, batch: Batch, path: Path) -> None:
    if batch.state != "done":
        raise HanmedError("This batch has not been read to its end, so its table would lack rows.")
    with batches.unpacked(database, batch.id) as files:
        Output(path, []).write(_in_their_rows(database, batch, files), batch.labels, batch.steps)


def write_training_data(database: Database, batch: Batch, path: Path) -> None:
    """Without the other columns, which training does not need and which often identify the patient."""
    if not batch.reviewed:
        raise HanmedError("No record has been accepted yet, so there is no training data.")
    reviewed = (replace(record.document, meta={}) for record in records.in_order(database, batch.id) if record.reviewed)
    Output(path, []).write(reviewed, batch.labels, batch.steps)
