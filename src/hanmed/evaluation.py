"""Scores a model on labelled documents."""

from collections.abc import Iterable, Sequence
from typing import Any

from hanmed import scoring
from hanmed.document import Document
from hanmed.errors import HanmedError
from hanmed.extraction.model import Model
from hanmed.labels import labels_in, with_task_labels


def evaluate(model: Model, gold: Iterable[Document]) -> dict[str, Any]:
    """Each measure that the gold supports, the headline one first."""
    documents = with_task_labels(gold, model.task)
    labels = labels_in(documents)
    if labels and labels.isdisjoint(model.labels):
        raise HanmedError(
            f"The gold labels ({', '.join(sorted(labels))}) are none of the model's ({', '.join(model.labels)})."
        )
    measures = scoring.measures_for(documents, model.task)
    if not model.manifest.words and len(measures) > 1 and "words" in measures:
        measures.remove("words")
    predicted = list(model.pipe(documents, words="words" in measures))
    return {measure: scoring.score(documents, predicted, measure) for measure in measures}


def headline_f1(model: Model, gold: Sequence[Document]) -> float:
    measure = scoring.measures_for(gold, model.task)[0]
    return float(scoring.score(gold, list(model.pipe(gold)), measure)["f1"])
