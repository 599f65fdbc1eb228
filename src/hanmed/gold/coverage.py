"""Which labels each file of gold speaks for."""

from collections.abc import Sequence
from dataclasses import replace

from hanmed import tasks
from hanmed.core.document import Document, labels_in
from hanmed.core.errors import HanmedError
from hanmed.core.task import WANT


def with_coverage(files: Sequence[Sequence[Document]]) -> list[Document]:
    """The documents of all the files. A label that only other files use is unknown in a file, and not absent.

    A file without any label is one of records that have nothing to find.
    """
    for documents in files:
        if documents and WANT in documents[0].meta and not labels_in(documents):
            raise HanmedError(f'Gold with "{WANT}" and no entities can score a model, but not teach one.')
    written = {label for documents in files for label in labels_in(documents)}
    # One file may give a label its Chinese name, and another its English one.
    schemas = (task.schema for task in tasks.every().values())
    schema = next(
        (s for s in schemas if {s.label_of(label) for label in written} <= set(s.labels)), tasks.named(None).schema
    )
    every = set(map(schema.label_of, written))
    covered: list[Document] = []
    for documents in files:
        own = set(map(schema.label_of, labels_in(documents)))
        covered += (
            replace(document, partial=document.partial | (every - own if own else set())) for document in documents
        )
    return covered
