"""Makes labelled documents ready to train on, and says what could not be used."""

from collections.abc import Sequence
from dataclasses import replace

from hanmed.core.document import Document, fields_of, labels_in
from hanmed.core.errors import HanmedError
from hanmed.core.task import PLAIN, Task
from hanmed.core.view import Vocabulary
from hanmed.training.reporting import Reporter


def task_of(documents: Sequence[Document], wanted: Task) -> Task:
    """The recipe's task if these are its labels. No medical rule applies to a user's own."""
    return wanted if labels_in(wanted.with_own_labels(documents)) <= set(wanted.schema.labels) else PLAIN


def with_offsets(
    documents: Sequence[Document], vocabulary: Vocabulary, task: Task, rules: Sequence[str], reporter: Reporter
) -> list[Document]:
    """The documents with entities for values that came without offsets."""
    ready, misses, values = [], [], 0
    for document in documents:
        if task.needs_aligning(document, rules):
            if document.entities:
                document = replace(document, fields=fields_of(document.entities))
            alignment = task.align(document, vocabulary, rules)
            values += alignment.values
            misses += [f"record {document.id}, {label} value {number}" for label, number in alignment.misses]
            document = replace(document, entities=alignment.entities)
        ready.append(document)
    if values:
        reporter.say(f"Aligned {values - len(misses)} of {values} values ({1 - len(misses) / values:.2%}).")
    for miss in misses:
        reporter.say(f"Not found in its text: {miss}")
    if not any(document.entities for document in ready):
        cause = "none of its values occurs in its record" if values else "it has no entities"
        raise HanmedError(f"The training data has no usable label: {cause}. See docs/training.md for the formats.")
    return ready
