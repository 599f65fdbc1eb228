"""What is wrong with labelled data, before any training."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hanmed import tasks
from hanmed.core.document import Document
from hanmed.core.view import Vocabulary
from hanmed.gold.layers import layers_of, outer_labels
from hanmed.gold.splits import near_copies

_RARE = 10


class Finding(NamedTuple):
    message: str
    is_error: bool = False  # as against something that only costs accuracy


def label_counts(documents: Sequence[Document]) -> Counter[str]:
    counts = Counter[str]()
    for document in documents:
        counts.update(entity.label for entity in document.entities)
        counts.update({} if document.entities else {label: len(own) for label, own in document.fields.items()})
    return +counts


def _some(ids: Sequence[object]) -> str:
    return ", ".join(map(str, ids[:8])) + f" and {len(ids) - 8} more" * (len(ids) > 8)


def _within(name: str, documents: Sequence[Document], vocabulary: Vocabulary) -> Iterator[Finding]:
    total = label_counts(documents).total()
    nested = outer_labels(documents)
    hidden = {
        d.id: count for d in documents if (count := len(d.entities) - sum(map(len, layers_of(d.entities, nested))))
    }
    if lost := sum(hidden.values()):
        yield Finding(
            f"{name}: {lost} entities overlap too deeply to be learnt, which limits recall to {1 - lost / total:.1%}. "
            f"Records: {_some(list(hidden))}."
        )
    for document in documents:
        if not document.entities:
            for label, number in tasks.with_labels(document.fields).align(document, vocabulary).misses:
                yield Finding(f"{name}, record {document.id}: {label} value {number} is not in the text.", True)
    first: dict[str, Document] = {}
    pairs = [(first[d.text], d) for d in documents if first.setdefault(d.text, d) is not d]
    for differ, outcome in ((False, "the same labels"), (True, "other labels")):
        if found := [f"{b.id} = {a.id}" for a, b in pairs if (a.fields != b.fields) == differ]:
            yield Finding(f"{name}: {len(found)} records repeat an earlier text, with {outcome}: {_some(found)}.")


def _between(files: Mapping[str, Sequence[Document]]) -> Iterator[Finding]:
    owned = [(name, document) for name, documents in files.items() for document in documents]
    leaks: dict[tuple[str, str, str], list[object]] = {}
    for group in near_copies([document for _, document in owned], by_id=False):
        texts: dict[str, set[str]] = {}
        for name, document in map(owned.__getitem__, group):
            for earlier in list(texts)[: list(texts).index(name) if name in texts else None]:
                kind = "the same text as" if document.text in texts[earlier] else "much the same wording as"
                leaks.setdefault((name, kind, earlier), []).append(document.id)
            texts.setdefault(name, set()).add(document.text)
    for (name, kind, earlier), ids in leaks.items():
        yield Finding(
            f"{name}: {len(ids)} records have {kind} a record of {earlier}. "
            f"If one trains and the other tests, that leak flatters the score. Records: {_some(ids)}."
        )


def findings(files: Mapping[str, Sequence[Document]], vocabulary: Vocabulary) -> Iterator[Finding]:
    counts = label_counts([document for documents in files.values() for document in documents])
    if not counts:
        yield Finding("The data has no labels to learn from.", True)
    if rare := [label for label, count in counts.items() if count < _RARE]:
        yield Finding(f"Fewer than {_RARE} examples, too few to learn: {', '.join(rare)}.")
    for name, documents in files.items():
        yield from _within(name, documents, vocabulary)
    if len(files) > 1:
        yield from _between(files)
