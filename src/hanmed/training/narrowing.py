"""Makes a trained network's LSTMs narrower, and so faster, while keeping most of what they have learnt."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from hanmed.core.view import Ids
from hanmed.tagging.runtime import WORDS
from hanmed.training.network import BiLstm, Network

_GATES = 4
_RIDGE = 1e-3  # keeps the covariance of idle units invertible


class _Kept(NamedTuple):
    """Some units, and the best linear guess of all the units from them: all ≈ `guess` @ kept + `offset`."""

    units: Tensor
    guess: Tensor  # (all, kept)
    offset: Tensor  # (all,)

    def reading(self, weight: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
        """The weight and bias that make the same of the kept units as these made of all."""
        return weight @ self.guess, bias + weight @ self.offset


def _choose(outputs: Tensor, readers: Tensor, count: int) -> _Kept:
    """Drop, one by one, the unit whose loss its readers feel least once the others stand in for it.

    `outputs` is (positions, units), and `readers` the (any, units) weights that read them. The cost is that of
    the optimal brain surgeon (Hassibi and Stork, 1993), taken for a whole unit.
    """
    covariance = torch.cov(outputs.T) + _RIDGE * torch.eye(outputs.shape[1])
    units = torch.arange(outputs.shape[1])
    while True:
        precision = torch.linalg.inv(covariance[units][:, units])
        guess = covariance[:, units] @ precision
        if len(units) == count:
            mean = outputs.mean(dim=0)
            return _Kept(units, guess, mean - guess @ mean[units])
        cost = (readers @ guess).square().sum(dim=0) / precision.diag()
        units = units[torch.arange(len(units)) != cost.argmin()]


def _narrow_direction(lstm: nn.LSTM, own: _Kept, below: _Kept | None) -> dict[str, Tensor]:
    weights = lstm.state_dict()
    if below:
        weights["weight_ih_l0"], weights["bias_ih_l0"] = below.reading(weights["weight_ih_l0"], weights["bias_ih_l0"])
    weights["weight_hh_l0"], weights["bias_hh_l0"] = own.reading(weights["weight_hh_l0"], weights["bias_hh_l0"])
    return {name: values.unflatten(0, (_GATES, -1))[:, own.units].flatten(0, 1) for name, values in weights.items()}


@torch.no_grad()
def narrow(wide: Network, target: Network, windows: Sequence[Ids]) -> Network:
    """`target`, which differs from `wide` only in its LSTM size, with the units that matter most on these windows."""
    weights = wide.eval().state_dict()
    each = [wide.layers(torch.from_numpy(ids)[:, None], None)[1:] for ids in windows]
    below: _Kept | None = None
    for number, layer in enumerate(wide.lstms):
        assert isinstance(layer, BiLstm)
        is_last = number == len(wide.lstms) - 1
        heads = [name for name in wide.heads if (number == 0 if name == WORDS else is_last)]
        readers = [weights[f"{name}.linear.weight"] for name in heads]
        readers += [own for name, own in weights.items() if name.startswith(f"lstms.{number + 1}.") and "t_ih" in name]
        outputs = torch.cat([layers[number][:, 0] for layers in each])
        halves = []
        for (side, lstm), own, read in zip(
            layer.named_children(), outputs.chunk(2, dim=1), torch.cat(readers).chunk(2, dim=1), strict=True
        ):
            assert isinstance(lstm, nn.LSTM)
            halves.append(_choose(own, torch.cat([read, lstm.state_dict()["weight_hh_l0"]]), target.lstm_size // 2))
            for name, values in _narrow_direction(lstm, halves[-1], below).items():
                weights[f"lstms.{number}.{side}.{name}"] = values
        rightward, leftward = halves
        below = _Kept(
            torch.cat([rightward.units, leftward.units + wide.lstm_size // 2]),
            torch.block_diag(rightward.guess, leftward.guess),
            torch.cat([rightward.offset, leftward.offset]),
        )
        for name in heads:
            weight, bias = f"{name}.linear.weight", f"{name}.linear.bias"
            weights[weight], weights[bias] = below.reading(weights[weight], weights[bias])
    target.load_state_dict(weights)
    return target
