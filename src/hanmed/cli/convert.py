"""hanmed convert."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hanmed import tasks
from hanmed.atomic import claimed
from hanmed.cli import options
from hanmed.cli.failures import Failures
from hanmed.cli.progress import with_bar
from hanmed.core.document import Document, fields_of, labels_in
from hanmed.core.errors import HanmedError
from hanmed.core.task import Task
from hanmed.extraction.model import bundled_vocabulary
from hanmed.formats.losses import Losses
from hanmed.formats.reading import STANDARD_INPUT, Source
from hanmed.formats.writing import Output


def convert(
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="Files or folders, labelled or not.")],
    output: Annotated[Path, Option("--output", "-o", help="Its extension picks the format.")],
    to: options.OutputFormat = None,
    text_columns: options.TextColumns = None,
) -> None:
    """Convert records and their labels to another format, and say what it could not keep."""
    if STANDARD_INPUT in inputs:
        raise HanmedError("convert reads its input twice, so it needs a file and not standard input.")

    def source(on_error: Failures | None) -> Source:
        return Source(
            inputs,
            text_columns=text_columns or [],
            labels="if_any",
            on_error=on_error or (lambda _: None),
            on_note=on_error.note if on_error else lambda _: None,
        )

    failures = Failures()
    documents = source(failures)
    target = Output(output, documents.paths, to)
    # A table that has the fields as columns already keeps them as they are.
    found = labels_in(d for d in source(None) if not (d.origin and target.format.is_table))
    task = tasks.with_labels(found)
    labels = [label for label in task.schema.labels if label in found] or sorted(found)
    read = with_bar(failures.watching(documents), "Converting", documents.expected)
    if target.format.needs_offsets:
        read = _with_offsets(read, task, target.losses)
    with claimed(output):
        target.write(read, labels, task, of_results=False)
    print(f"Wrote {output}: {failures.records:,} records.", file=sys.stderr)
    target.losses.report()
    failures.exit()


def _with_offsets(documents: Iterable[Document], task: Task, losses: Losses) -> Iterator[Document]:
    vocabulary = bundled_vocabulary()
    for document in documents:
        if not document.entities and any(document.fields.values()):
            alignment = task.align(document, vocabulary)
            entities = [replace(entity, attributes={}) for entity in alignment.entities]
            losses.add(
                "values had no offsets, and were placed by their wording", alignment.values - len(alignment.misses)
            )
            losses.add("values are not in their text, and were left out", len(alignment.misses))
            document = replace(document, entities=entities, fields=fields_of(entities))
        yield document
