"""Viterbi and forward-backward over many sequences at once, for decoding and for the training loss.

Sequences lie end to end in one (positions, tags) array. Each loop below takes one step in all of
them together, without padding. A forbidden tag or transition scores minus infinity, and a
sequence begins and ends as if it stood between two O tags.
"""

import numpy as np
from numpy.typing import NDArray

from hanmed.tagging.tags import OUTSIDE

Scores = NDArray[np.floating]
Indices = NDArray[np.int64]


class Lattice:
    """The order in which to visit sequences of these lengths, none of them empty."""

    def __init__(self, lengths: Indices) -> None:
        self.lengths = lengths
        self.lasts = np.cumsum(lengths) - 1
        self.firsts = self.lasts - lengths + 1
        # Longest first, so that the sequences still running at a step are always the first few.
        widths = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
        bounds = np.cumsum(widths)
        step = np.repeat(np.arange(len(widths)), widths)
        sequence = np.argsort(-lengths, kind="stable")[np.arange(len(step)) - (bounds - widths)[step]]
        self.rightward = self.firsts[sequence] + step
        self.leftward = self.lasts[sequence] - step
        self.steps = list(zip((bounds - widths).tolist(), bounds.tolist(), strict=True))

    def best_path(self, emissions: Scores, transitions: Scores) -> Indices:
        """The tag at each position of each sequence's highest-scoring path."""
        # BIOES allows few transitions: any closed tag before any opening one, and two tags before each of the rest.
        legal = np.isfinite(transitions)
        closed, opening, continuing = (
            np.flatnonzero(tags) for tags in (legal[:, OUTSIDE], legal[OUTSIDE], ~legal[OUTSIDE])
        )
        sources = np.nonzero(legal.T[continuing])[1].reshape(-1, 2).T  # (2, continuing)
        between, within = transitions[np.ix_(closed, opening)][:, :, None], transitions[sources, continuing][:, :, None]
        best = np.ascontiguousarray(emissions[self.rightward].T)  # (tags, positions)
        best[:, : len(self.lengths)] += transitions[OUTSIDE, :, None]
        for (before, _), (low, high) in zip(self.steps, self.steps[1:], strict=False):
            previous, current = best[:, before : before + high - low], best[:, low:high]
            current[opening] += np.maximum.reduce(previous[closed, None] + between)
            current[continuing] += np.maximum.reduce(previous[sources] + within)
        into = np.ascontiguousarray(transitions.T)
        following = np.full(len(self.lengths), OUTSIDE)
        path = np.empty(len(emissions), dtype=np.int64)
        for low, high in reversed(self.steps):
            tags = (best[:, low:high].T + into[following[: high - low]]).argmax(axis=1)
            path[self.rightward[low:high]] = following[: high - low] = tags
        return path


class Posterior:
    """The distribution over paths, P(y | x) of Shao et al. equation 12.

    It multiplies rescaled float64 probabilities: unlike log-sum-exp, that is one matrix product a step.
    """

    def __init__(self, lattice: Lattice, emissions: Scores, transitions: Scores) -> None:
        self._lattice = lattice
        self._shift = emissions.max(axis=1, keepdims=True).astype(np.float64)
        self._potentials = np.exp(emissions - self._shift)  # (positions, tags)
        self._weights = np.exp(transitions, dtype=np.float64)  # (from, to)

        # The backward pass is a forward pass over mirrored input, so one loop makes both.
        weights = np.ascontiguousarray([self._weights, self._weights.T])
        potentials = self._potentials[np.stack([lattice.rightward, lattice.leftward])]
        arriving = np.empty_like(potentials)  # (2, positions, tags)
        message = np.repeat(weights[:, None, OUTSIDE], len(lattice.lengths), axis=1)
        for low, high in lattice.steps:
            arriving[:, low:high] = message = message[:, : high - low]
            state = message * potentials[:, low:high]
            state /= np.add.reduce(state, axis=2, keepdims=True)
            # Row by row: one large product would start BLAS's own threads, which fight ours for the cores.
            message = (state[:, :, None] @ weights[:, None])[:, :, 0]
        self._alpha, self._beta = np.empty_like(arriving)
        self._alpha[lattice.rightward], self._beta[lattice.leftward] = arriving
        self._alpha *= self._potentials
        self._scale = self._alpha.sum(axis=1)  # (positions,)
        self._total = np.einsum("pk,pk->p", self._alpha, self._beta)

    def log_partition(self) -> Scores:
        """log Z of each sequence."""
        factors = self._scale.copy()
        factors[self._lattice.lasts] = self._total[self._lattice.lasts]
        return np.add.reduceat(np.log(factors) + self._shift[:, 0], self._lattice.firsts)

    def marginals(self) -> Scores:
        """(positions, tags): the probability of each tag at each position."""
        marginals: Scores = self._alpha * self._beta / self._total[:, None]
        return marginals

    def transition_counts(self) -> Scores:
        """(sequences, from, to): the expected uses of each transition."""
        firsts, lasts = self._lattice.firsts, self._lattice.lasts
        previous = np.roll(self._alpha / self._scale[:, None], 1, axis=0)
        previous[firsts] = 0
        previous[firsts, OUTSIDE] = 1
        share = self._beta / self._total[:, None]
        pairs = zip(np.split(previous, firsts[1:]), np.split(self._potentials * share, firsts[1:]), strict=True)
        counts: Scores = np.array([before.T @ after for before, after in pairs]) * self._weights
        counts[:, :, OUTSIDE] += self._alpha[lasts] * share[lasts]
        return counts

    def span_probabilities(self, path: Indices, starts: Indices, ends: Indices) -> Scores:
        """For each span, the probability that it carries exactly the tags it has on `path`."""
        positions = np.arange(len(path))
        step = self._weights[np.roll(path, 1), path] * self._potentials[positions, path]
        step /= np.roll(self._scale, 1)
        step[starts] = self._alpha[starts, path[starts]]
        products = np.multiply.reduceat(np.append(step, 1), np.stack([starts, ends], axis=1).ravel())[::2]
        probabilities: Scores = products * self._beta[ends - 1, path[ends - 1]] / self._total[ends - 1]
        return probabilities
