"""Emission scores to spans with probabilities."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanmed.extraction.lattice import Lattice, Posterior, Scores
from hanmed.extraction.tags import OUTSIDE, legal_transitions, spans_of

# A position is settled as O once every path that tags it loses by this many nats.
_MARGIN = 7.0


class Span(NamedTuple):
    """A candidate entity, at the offsets of a view."""

    start: int
    end: int
    label: str
    score: float


class Decoder:
    """Constrained Viterbi decoding, with each span's marginal probability.

    `outside_penalty` lowers the score of O when choosing spans, but not in their probabilities.
    """

    def __init__(self, labels: Sequence[str], transitions: Scores, outside_penalty: float = 0.0) -> None:
        self._labels = labels
        self._penalty = outside_penalty
        self._transitions = np.where(legal_transitions(len(transitions)), transitions, -np.inf).astype("f4")
        relative = self._transitions - self._transitions[OUTSIDE, OUTSIDE]
        self._best_entry = relative.max(axis=0)[1:, None]
        self._best_exit = relative[1:, OUTSIDE].max()

    def _unsettled(self, emissions: Scores) -> NDArray[np.bool_]:
        """The positions that could be in an entity. Most text is plainly O and needs no decoding.

        Turning a run of entity tags into O loses at most the sum of `gain` over it. Where even the
        best run through a position sums below zero, the best path has O there: the search stays exact.
        """
        by_tag = np.ascontiguousarray(emissions.T)
        gain = (by_tag[1:] + self._best_entry).max(axis=0) - by_tag[OUTSIDE] + self._penalty
        through = np.cumsum(gain, dtype=np.float64)
        best_run = np.maximum.accumulate(through[::-1])[::-1] - np.minimum.accumulate(through - gain)
        unsettled: NDArray[np.bool_] = best_run + self._best_exit > -_MARGIN
        return unsettled

    def __call__(self, windows: Sequence[Scores]) -> list[list[Span]]:
        """The spans of each window, given its (characters, tags) emissions."""
        spans: list[list[Span]] = [[] for _ in windows]
        kept = [np.flatnonzero(self._unsettled(emissions)) for emissions in windows]
        window = np.repeat(np.arange(len(windows)), [len(positions) for positions in kept])
        if not window.size:
            return spans
        offset = np.concatenate(kept)
        scores = np.concatenate([emissions[at] for emissions, at in zip(windows, kept, strict=True)])
        breaks = np.flatnonzero((np.diff(offset) != 1) | (np.diff(window) != 0)) + 1
        lattice = Lattice(np.diff(breaks, prepend=0, append=len(offset)))

        posterior = Posterior(lattice, scores, self._transitions)
        scores[:, OUTSIDE] -= self._penalty
        path = lattice.best_path(scores, self._transitions)
        starts, ends, labels = spans_of(path)
        probabilities = posterior.span_probabilities(path, starts, ends)
        columns = window[starts], offset[starts], offset[ends - 1] + 1, labels, probabilities
        for number, start, end, label, score in zip(*(column.tolist() for column in columns), strict=True):
            spans[number].append(Span(start, end, self._labels[label], score))
        return spans


def without_overlaps(spans: Sequence[Span]) -> list[Span]:
    """In text order; of spans that overlap, the likelier stays."""
    kept: list[Span] = []
    for span in sorted(spans):
        if not kept or span.start >= kept[-1].end:
            kept.append(span)
        elif span.score > kept[-1].score:
            kept[-1] = span
    return kept
