"""Emission scores to spans with probabilities."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanmed.extraction.lattice import Lattice, Posterior, Scores
from hanmed.extraction.tags import END, OUTSIDE, legal_transitions, spans_of

# A position is settled as O once every entity through it loses by this many nats.
_MARGIN = 5.0


class Span(NamedTuple):
    """A candidate entity, at the offsets of a view."""

    start: int
    end: int
    label: str
    score: float


def _transition_bonus(transitions: Scores) -> Scores:
    """For each entity tag, the most that its transitions can score above those of an O in its place."""
    part = np.arange(len(transitions) - 1) % 4
    closed, opening = np.isfinite(transitions[:, OUTSIDE]), np.isfinite(transitions[OUTSIDE])
    entering = (transitions[closed, 1:] - transitions[closed, :1]).max(axis=0)
    continuing = transitions[:, 1:].max(axis=0) - transitions[OUTSIDE, OUTSIDE]
    leaving = (transitions[1:, opening] - transitions[:1, opening]).max(axis=1)
    bonus: Scores = np.where(opening[1:], entering, continuing) + np.where(part >= END, leaving, 0)
    return bonus


class Decoder:
    """Constrained Viterbi decoding, with each span's marginal probability.

    `outside_penalty` lowers the score of O when choosing spans, but not in their probabilities.
    """

    def __init__(self, labels: Sequence[str], transitions: Scores, outside_penalty: float = 0.0) -> None:
        self._labels = labels
        self._penalty = outside_penalty
        self._transitions = np.where(legal_transitions(len(transitions)), transitions, -np.inf).astype("f4")
        self._bonus = _transition_bonus(self._transitions) + outside_penalty

    def _unsettled(self, emissions: Scores) -> NDArray[np.bool_]:
        """The positions that could be in an entity. Most text is plainly O and needs no decoding.

        Turning one entity into O is always legal, and loses at most the sum of its tags' gains. So an
        entity with a negative sum is not on the best path, and its probability is below exp(sum).
        Running maxima find the best entity through every position at once.
        """
        gains = emissions[:, 1:] - emissions[:, :1] + self._bonus
        begin, inside, end, single = gains.reshape(len(gains), -1, 4).transpose(2, 0, 1)  # (positions, labels)
        through = np.cumsum(inside, axis=0)
        opened = np.maximum.accumulate(begin - through)[:-1]
        closed = np.maximum.accumulate((end[1:] + through[:-1])[::-1])[::-1]
        joins_next = (opened + closed > -_MARGIN).any(axis=1)
        unsettled = np.asarray((single > -_MARGIN).any(axis=1))
        unsettled[:-1] |= joins_next
        unsettled[1:] |= joins_next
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
