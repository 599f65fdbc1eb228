"""A linear-chain CRF in which illegal tag sequences have no probability."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from hanmed.tagging.lattice import Indices, Lattice, Posterior, Scores
from hanmed.tagging.tags import legal_transitions


def _like(tensor: Tensor, values: Scores) -> Tensor:
    return torch.from_numpy(values.astype(np.float32)).to(tensor.device)


class _LogPartition(torch.autograd.Function):
    """log Z of each sequence. Its gradient is the expected count of each tag and transition.

    Extraction's forward-backward yields those counts directly, so autograd records no loop.
    """

    @staticmethod
    def forward(ctx: Any, emissions: Tensor, transitions: Tensor, lengths: Indices) -> Tensor:
        ctx.lengths = lengths
        ctx.posterior = Posterior(Lattice(lengths), emissions.numpy(force=True), transitions.numpy(force=True))
        return torch.from_numpy(ctx.posterior.log_partition()).to(emissions.device)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, Tensor, None]:
        weights = upstream.numpy(force=True)  # (sequences,)
        marginals = ctx.posterior.marginals() * np.repeat(weights, ctx.lengths)[:, None]
        counts = np.tensordot(weights, ctx.posterior.transition_counts(), 1)
        return _like(upstream, marginals), _like(upstream, counts), None


class Crf(nn.Module):
    legal: Tensor

    def __init__(self, tags: int) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(tags, tags))  # A of Shao et al. equation 11
        self.register_buffer("legal", torch.from_numpy(legal_transitions(tags)), persistent=False)

    def forward(self, emissions: Tensor, allowed: Tensor, lengths: Indices) -> Tensor:
        """The negative log-likelihood of each sequence (Shao et al. equations 13 and 16).

        `emissions` and `allowed` are (positions, tags), with the sequences end to end. The gold is
        every path through the allowed tags, so a position can be left open.
        """
        both = torch.cat([emissions, emissions.masked_fill(~allowed, -torch.inf)])
        every, gold = self._log_partition(both, np.tile(lengths, 2)).chunk(2)
        return (every - gold).float()

    def cross_entropy(self, emissions: Tensor, marginals: Tensor, counts: Tensor, lengths: Indices) -> Tensor:
        """Against another CRF's distribution over paths, summed over the sequences.

        A path's score is linear in its tags and transitions, so the other CRF enters only through
        its (positions, tags) `marginals` and its (from, to) expected `counts`.
        """
        expected = (marginals * emissions).sum() + (counts * self.transitions).sum()
        return (self._log_partition(emissions, lengths).sum() - expected).float()

    def _log_partition(self, emissions: Tensor, lengths: Indices) -> Tensor:
        transitions = self.transitions.masked_fill(~self.legal, -torch.inf)
        log_z: Tensor = _LogPartition.apply(emissions.float(), transitions, lengths)  # type: ignore[no-untyped-call]
        return log_z
