"""One update of the weights: mixed precision, gradient accumulation, the schedule and AdamW."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn

from hanmed.training.devices import half_precision


class Optimiser:
    """`rates` gives each parameter's peak learning rate. It warms up, then falls linearly to zero."""

    def __init__(self, rates: dict[nn.Parameter, float], *, weight_decay: float, warmup: float, mixed: bool) -> None:
        self._parameters = [parameter for parameter in rates if parameter.requires_grad]
        self._warmup = warmup
        alike: dict[tuple[float, float], list[nn.Parameter]] = {}
        for parameter in self._parameters:
            alike.setdefault((rates[parameter], weight_decay * (parameter.dim() > 1)), []).append(parameter)
        groups = [{"params": own, "peak": rate, "weight_decay": decay} for (rate, decay), own in alike.items()]
        self._adam = torch.optim.AdamW(groups, fused=True)
        self._device = self._parameters[0].device
        self._dtype = half_precision(self._device) if mixed else None
        self._scaler = torch.amp.GradScaler(self._device.type, enabled=self._dtype == torch.float16)

    def accumulate(self, losses: Iterable[Callable[[], Tensor]]) -> float:
        """Add the gradient of each loss in turn, so that only one is in memory. Returns their sum."""
        total = 0.0
        for compute in losses:
            with torch.autocast(self._device.type, self._dtype, enabled=self._dtype is not None):
                loss = compute()
            self._scaler.scale(loss).backward()
            total += loss.item()
        return total

    def step(self, progress: float) -> None:
        """Apply the accumulated gradients, `progress` of the way through the run."""
        factor = progress / self._warmup if progress < self._warmup else (1 - progress) / (1 - self._warmup)
        for group in self._adam.param_groups:
            group["lr"] = group["peak"] * factor
        self._scaler.unscale_(self._adam)
        nn.utils.clip_grad_norm_(self._parameters, 5.0, foreach=True)
        self._scaler.step(self._adam)
        self._scaler.update()
        self._adam.zero_grad()

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self._adam.state_dict(), "scaler": self._scaler.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state["adam"])
        self._scaler.load_state_dict(state["scaler"])
