"""Strict, micro-averaged precision, recall and F1, against the gold as it was given."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from hanmed.core.document import Document
from hanmed.core.task import PLAIN, Task

Item = tuple[str, Hashable]  # a label, and what must match for it to be right


def spans(document: Document) -> set[Item]:
    return {(entity.label, (entity.start, entity.end)) for entity in document.entities}


def distinct(document: Document) -> set[Item]:
    return {(entity.label, entity.text) for entity in document.entities}


def value_items(label: str, text: str, task: Task) -> set[Item]:
    """The values in one string of a field: lists are split, and each has one spelling."""
    plain = re.sub(r"[\x00-\x1f]", "", unicodedata.normalize("NFKC", text))
    parts = filter(None, map(str.strip, re.split("[,、]", plain)))
    return {(label, task.canonical(label, part)) for part in parts}


def values(document: Document, task: Task = PLAIN) -> set[Item]:
    return {item for label, texts in document.fields.items() for t in texts for item in value_items(label, t, task)}


def words(document: Document) -> set[Item]:
    return {("word", (start, end)) for start, end in document.words or [] if document.text[start:end].strip()}


def items_of(measure: str, task: Task) -> Callable[[Document], set[Item]]:
    return {"span": spans, "distinct": distinct, "words": words}.get(measure) or partial(values, task=task)


def measures_for(gold: Sequence[Document], task: Task) -> list[str]:
    """The measures that this gold can support, the headline one first."""
    has_words = any(document.words for document in gold)
    if has_words and not any(document.fields for document in gold):
        return ["words"]
    has_offsets = all(document.entities or not any(document.fields.values()) for document in gold)
    names = ["value"] if task.is_scored_by_value or not has_offsets else []
    return names + ["span", "distinct"] * has_offsets + ["words"] * has_words


def _figures(hits: int, gold: int, predicted: int) -> dict[str, Any]:
    return {
        "p": round(100 * hits / max(predicted, 1), 2),
        "r": round(100 * hits / max(gold, 1), 2),
        "f1": round(200 * hits / max(gold + predicted, 1), 2),
        "gold": gold,
        "predicted": predicted,
    }


def _judged(
    gold: Sequence[Document], predicted: Sequence[Document], items: Callable[[Document], set[Item]]
) -> Iterator[tuple[set[Item], set[Item]]]:
    """Each record's wanted and given items. One that its gold cannot speak for is not held against the model."""
    for record, prediction in zip(gold, predicted, strict=True):
        wanted = items(record)
        yield wanted, {item for item in items(prediction) if item in wanted or item[0] not in record.partial}


def score(gold: Sequence[Document], predicted: Sequence[Document], measure: str, task: Task = PLAIN) -> dict[str, Any]:
    """Percentages overall, and under "labels" for each label."""
    items = items_of(measure, task)
    hits, expected, found = Counter[str](), Counter[str](), Counter[str]()
    for wanted, given in _judged(gold, predicted, items):
        hits.update(label for label, _ in wanted & given)
        expected.update(label for label, _ in wanted)
        found.update(label for label, _ in given)
    labels = {label: _figures(hits[label], expected[label], found[label]) for label in sorted(expected | found)}
    return {**_figures(hits.total(), expected.total(), found.total()), "labels": labels}


def f1_interval(
    gold: Sequence[Document], predicted: Sequence[Document], measure: str, task: Task = PLAIN
) -> list[float]:
    """The 95% bootstrap interval of F1, from 1,000 resamplings of the records."""
    items = items_of(measure, task)
    pairs = _judged(gold, predicted, items)
    counts = np.array([(len(wanted & given), len(wanted) + len(given)) for wanted, given in pairs])
    random = np.random.default_rng(0)
    hits, totals = np.array([counts[random.integers(len(counts), size=len(counts))].sum(0) for _ in range(1000)]).T
    return [round(float(bound), 2) for bound in np.percentile(200 * hits / np.maximum(totals, 1), [2.5, 97.5])]
