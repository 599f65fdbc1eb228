"""Fits a model's calibration and thresholds on its validation records."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hanmed.core.document import Document
from hanmed.core.view import Vocabulary
from hanmed.extraction.decision import candidates, decide, log_odds
from hanmed.gold import scoring
from hanmed.tagging.folder import Manifest, Thresholds
from hanmed.tagging.runtime import Scorer
from hanmed.tagging.tagger import Proposals, Tagger
from hanmed.tagging.threads import available_cores

_PENALTIES = (0.0, 0.5, 1.0, 1.5)
_ENOUGH_ITEMS = 100  # with fewer, a fit would mostly learn the noise


def _platt(points: list[tuple[float, bool]], prior: list[float], strength: float) -> list[float]:
    """Slope and intercept by logistic regression (Newton's method), drawn towards `prior`."""
    features = np.array([[odds, 1.0] for odds, _ in points]).reshape(-1, 2)
    right = np.array([is_right for _, is_right in points], dtype=float)
    weights = np.zeros(2)
    for _ in range(25):
        p = 1 / (1 + np.exp(-features @ weights))
        gradient = features.T @ (p - right) + strength * (weights - prior)
        hessian = (features.T * (p * (1 - p))) @ features + strength * np.eye(2)
        weights -= np.linalg.solve(hessian, gradient)
    return [round(max(float(weights[0]), 0.05), 4), round(float(weights[1]), 4)]


def _calibration(found: Sequence[Proposals], manifest: Manifest, measure: str) -> dict[str, list[float]]:
    points: dict[str, list[tuple[float, bool]]] = {label: [] for label in manifest.labels}
    for proposals in found:
        document = proposals.document
        gold = scoring.items_of(measure, manifest.task)(document)
        best: dict[frozenset[scoring.Item], tuple[str, float]] = {}  # each item once, as it is scored
        for span in sorted(candidates(proposals, manifest), key=lambda span: span.score):
            start, end = proposals.whole.original(span.start, span.end)
            if measure == "value":
                items = scoring.value_items(span.label, document.text[start:end], manifest.task)
            else:
                items = {(span.label, (start, end))}
            best[frozenset(items)] = span.label, span.score
        for wanted, (label, score) in best.items():
            if label not in document.partial:
                points[label].append((log_odds(score), wanted <= gold))
    shared = _platt([point for own in points.values() for point in own], [1.0, 0.0], 1.0)
    return {label: _platt(own, shared, 20.0) for label, own in points.items()}


def tuned(manifest: Manifest, vocabulary: Vocabulary, scorers: Sequence[Scorer], gold: Sequence[Document]) -> Manifest:
    measure = scoring.measures_for(gold, manifest.task)[0]
    if sum(len(scoring.items_of(measure, manifest.task)(document)) for document in gold) < _ENOUGH_ITEMS:
        return manifest

    def f1(found: Sequence[Proposals], trial: Manifest) -> float:
        return float(scoring.score(gold, [decide(proposals, trial) for proposals in found], measure, trial.task)["f1"])

    trials = []
    for penalty in _PENALTIES:
        trial = replace(manifest, thresholds=Thresholds(outside_penalty=penalty))
        found = list(Tagger(trial, vocabulary, scorers).propose(gold, threads=available_cores(), words=False))
        trial = replace(trial, calibration=_calibration(found, trial, measure))
        # A calibrated score raises F1 exactly when it exceeds half of F1, so no search is needed.
        least = round(f1(found, trial) / 200, 3)
        trial = replace(trial, thresholds=replace(trial.thresholds, labels=dict.fromkeys(trial.labels, least)))
        trials.append((f1(found, trial), trial, found))
    _, best, found = max(trials, key=lambda trial: trial[0])
    return _with_review_margin(best, found)


def _with_review_margin(manifest: Manifest, found: Sequence[Proposals]) -> Manifest:
    """As wide as flags at most a set share of the records: a flag on nearly all of them would guide nobody."""
    trials = [replace(manifest, thresholds=replace(manifest.thresholds, review_margin=n / 100)) for n in range(41)]

    def flagged(trial: Manifest) -> float:
        return sum(decide(proposals, trial).needs_review for proposals in found) / len(found)

    return trials[max(bisect_right(trials, manifest.task.reviewed_share, key=flagged) - 1, 0)]
