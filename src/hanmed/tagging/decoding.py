"""Emission scores to spans with probabilities."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hanmed.core.spans import Span
from hanmed.tagging.lattice import Indices, Lattice, Posterior, Scores
from hanmed.tagging.tags import END, OUTSIDE, legal_transitions, spans_of

# A position is settled as O once every entity through it loses by this many nats.
_MARGIN = 5.0
# That test counts in whole parts of a nat, so that no rounding depends on the other windows.
_PARTS = 16
_APART = 1 << 40  # more parts than any entity can gain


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

    def _unsettled(self, emissions: Scores, window: Indices) -> NDArray[np.bool_]:
        """The positions that could be in an entity. Most text is plainly O and needs no decoding.

        Turning one entity into O is always legal, and loses at most the sum of its tags' gains. So an
        entity with a negative sum is not on the best path, and its probability is below exp(sum).
        Running maxima find the best entity through every position at once.
        """
        gains = np.ascontiguousarray(emissions.T[1:])  # (tags, positions), along which the sums run fastest
        gains -= emissions[:, OUTSIDE]
        gains += self._bonus[:, None]
        gains *= _PARTS
        begin, inside, end, single = gains.astype(np.int32).reshape(-1, 4, len(window)).transpose(1, 0, 2)
        through = np.cumsum(inside, axis=1, dtype=np.int64) - _APART * window  # no entity reaches another window
        opened = np.maximum.accumulate(begin - through, axis=1)[:, :-1]
        closed = np.maximum.accumulate((end + through - inside)[:, ::-1], axis=1)[:, -2::-1]
        joins_next = (opened + closed).max(axis=0) > -_MARGIN * _PARTS
        unsettled: NDArray[np.bool_] = single.max(axis=0) > -_MARGIN * _PARTS
        unsettled[:-1] |= joins_next
        unsettled[1:] |= joins_next
        return unsettled

    def __call__(self, windows: Sequence[Scores]) -> list[list[Span]]:
        """The spans of each window, given its (characters, tags) emissions."""
        spans: list[list[Span]] = [[] for _ in windows]
        if not windows:
            return spans
        lengths = np.array([len(emissions) for emissions in windows])
        scores, window = np.concatenate(windows), np.repeat(np.arange(len(windows)), lengths)
        if not (kept := np.flatnonzero(self._unsettled(scores, window))).size:
            return spans
        scores, window = scores[kept], window[kept]
        offset = kept - (np.cumsum(lengths) - lengths)[window]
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
