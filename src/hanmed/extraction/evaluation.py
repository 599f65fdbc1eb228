"""Scores a model on labelled documents."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from hanmed.core.document import Document, labels_in
from hanmed.core.errors import HanmedError
from hanmed.core.task import WANT
from hanmed.extraction.model import Model
from hanmed.gold import scoring
from hanmed.gold.disagreements import disagreements


class Evaluation:
    def __init__(self, model: Model, gold: Iterable[Document]) -> None:
        self.task, self.gold = model.task, model.task.with_own_labels(gold)
        labels = labels_in(self.gold)
        if labels and labels.isdisjoint(model.labels):
            raise HanmedError(
                f"The gold labels ({', '.join(sorted(labels))}) are none of the model's ({', '.join(model.labels)})."
            )
        # A gold without any label says that there is nothing to find.
        self.left_out = [label for label in model.labels if labels and label not in labels]
        self.gold = [replace(document, partial=document.partial | set(self.left_out)) for document in self.gold]
        self.wants_values = bool(self.gold) and not labels and all(WANT in own.meta for own in self.gold)
        self.measures = scoring.measures_for(self.gold, model.task)
        if not model.manifest.words and "words" in self.measures[1:]:
            self.measures.remove("words")
        self.predicted = list(model.pipe(self.gold, words="words" in self.measures))

    def scores(self) -> dict[str, Any]:
        """Each measure that the gold supports, the headline one first."""
        if self.wants_values:
            return {WANT: self.task.score_values(self.gold, self.predicted)}
        return {
            measure: scoring.score(self.gold, self.predicted, measure, self.task)
            | {"f1_interval": scoring.f1_interval(self.gold, self.predicted, measure, self.task)}
            for measure in self.measures
        }

    def errors(self) -> Iterator[Document]:
        if self.wants_values:
            pairs = zip(self.gold, self.predicted, strict=True)
            return (predicted for gold, predicted in pairs if not self.task.are_values_right(gold, predicted))
        return disagreements(self.gold, self.predicted, self.measures[0], self.task)


def evaluate(model: Model, gold: Iterable[Document]) -> dict[str, Any]:
    return Evaluation(model, gold).scores()


def headline_f1(model: Model, gold: Sequence[Document]) -> float:
    measure = scoring.measures_for(gold, model.task)[0]
    return float(scoring.score(gold, list(model.pipe(gold)), measure, model.task)["f1"])
