"""Trains one network, with early stopping and a checkpoint to resume from."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from random import Random
from typing import Generic

import torch
from torch import Tensor, nn

from hanmed.atomic import staged
from hanmed.core.errors import HanmedError
from hanmed.training.batching import Item, batches, passes
from hanmed.training.optimiser import Optimiser
from hanmed.training.recipe import Recipe
from hanmed.training.reporting import Reporter

_SECONDS_BETWEEN_CHECKPOINTS = 180


class Learner(nn.Module, Generic[Item]):
    """What can be fitted. Its `encoder` has a learning rate of its own."""

    encoder: nn.Module

    @property
    def embeddings(self) -> Tensor:
        raise NotImplementedError

    def loss(self, examples: Sequence[Item]) -> Tensor:
        """Summed over the examples."""
        raise NotImplementedError


@dataclass
class _Position:
    epoch: int = 0
    step: int = 0
    loss: float = 0.0
    curve: list[dict[str, float]] = field(default_factory=list)
    best_epoch: int = 0


class Fitting(Generic[Item]):
    """Every random choice follows from `seed`, the epoch and the step, so a resumed run ends the same."""

    def __init__(
        self, network: Learner[Item], recipe: Recipe, *, seed: str, checkpoint: Path, measure: str = "F1"
    ) -> None:
        self._measure = measure
        self._network, self._recipe, self._seed, self._checkpoint = network, recipe, seed, checkpoint
        rates = dict.fromkeys(network.parameters(), recipe.learning_rate)
        rates |= dict.fromkeys(network.encoder.parameters(), recipe.encoder.learning_rate or recipe.learning_rate)
        self._optimiser = Optimiser(
            rates, weight_decay=recipe.weight_decay, warmup=recipe.warmup, mixed=recipe.precision == "auto"
        )
        self._weights = [parameter.data for parameter in rates if parameter.requires_grad]
        self._average = _copy(self._weights) if recipe.average else self._weights
        self._start = _copy(self._weights) if recipe.blend else []
        self._best: list[Tensor] = []
        self._at = _Position()
        self._saved, self._saving_takes = time.monotonic(), 0.0
        if checkpoint.exists():
            state = torch.load(checkpoint, map_location="cpu", weights_only=True)
            _assign(self._weights, state["weights"])
            _assign(self._average, state["average"])
            self._optimiser.load_state_dict(state["optimiser"])
            self._best, self._at = state["best"], _Position(**state["position"])

    def run(
        self, examples: Callable[[int, Random], list[Item]], validate: Callable[[], float], reporter: Reporter
    ) -> list[dict[str, float]]:
        """Leave the network with its best or last epoch's weights, and return the learning curve."""
        recipe, at = self._recipe, self._at
        while at.epoch < recipe.epochs and at.epoch - at.best_epoch <= recipe.patience:
            started = time.monotonic()
            random = Random(f"{self._seed} {at.epoch}")
            epoch = batches(examples(at.epoch, random), recipe.batch_size, random)
            for batch in reporter.track(epoch[at.step :], f"Epoch {at.epoch + 1}"):
                self._step(batch, len(epoch))
                if time.monotonic() - self._saved > _SECONDS_BETWEEN_CHECKPOINTS:
                    self._save()
            with self._using(self._average):
                score = validate()
                at.curve.append({"epoch": at.epoch + 1, "loss": round(at.loss / len(epoch), 4), "score": score})
                # Of equal scores the latest, since a small validation set ties often.
                if recipe.keep == "last" or score >= at.curve[at.best_epoch]["score"]:
                    at.best_epoch = at.epoch
                    self._best = _copy(self._weights)
            at.epoch, at.step, at.loss = at.epoch + 1, 0, 0.0
            if time.monotonic() - self._saved > 20 * self._saving_takes:  # a GPU's epoch can be the quicker
                self._save()
            reporter.say(
                f"Epoch {at.epoch}/{recipe.epochs}: loss {at.curve[-1]['loss']:.2f}, "
                f"validation {self._measure} {score:.2f}, {time.monotonic() - started:.0f} s"
            )
        _assign(self._weights, self._best)
        if recipe.blend:
            torch._foreach_lerp_(self._weights, self._start, recipe.blend)
        return at.curve

    def _step(self, batch: list[Item], steps: int) -> None:
        network, recipe, at = self._network.train(), self._recipe, self._at
        torch.manual_seed(Random(f"{self._seed} {at.epoch} {at.step}").getrandbits(63))

        def share(numbers: list[int]) -> Tensor:
            return network.loss([batch[number] for number in numbers]) / recipe.batch_size

        lengths = [len(example.ids) for example in batch]
        losses = [partial(share, numbers) for numbers in passes(lengths, recipe.pass_characters)]
        at.loss += self._optimiser.accumulate(losses)
        if not math.isfinite(at.loss):
            raise HanmedError("Training diverged. Lower learning_rate with --set, or set precision=float32.")
        embeddings = network.embeddings
        if recipe.adversarial and embeddings.grad is not None and 0 < (norm := embeddings.grad.norm()) < math.inf:
            # The fast gradient method: learn again with the embeddings moved the way that hurts most.
            nudge = embeddings.grad * (recipe.adversarial / norm)
            embeddings.data += nudge
            self._optimiser.accumulate(losses)
            embeddings.data -= nudge
        done = at.epoch * steps + at.step
        self._optimiser.step((done + 0.5) / (recipe.epochs * steps))
        if recipe.average:
            horizon = max(1.0, min(recipe.average * steps, done / 5))
            torch._foreach_lerp_(self._average, self._weights, 1 / horizon)
        at.step += 1

    @contextmanager
    def _using(self, weights: list[Tensor]) -> Iterator[None]:
        own = _copy(self._weights) if weights is not self._weights else weights
        _assign(self._weights, weights)
        yield
        _assign(self._weights, own)

    def _save(self) -> None:
        state = {
            "weights": self._weights,
            "average": self._average,
            "best": self._best,
            "optimiser": self._optimiser.state_dict(),
            "position": asdict(self._at),
        }
        started = time.monotonic()
        with staged(self._checkpoint) as draft:
            torch.save(state, draft)
        self._saved = time.monotonic()
        self._saving_takes = self._saved - started


def _copy(tensors: Sequence[Tensor]) -> list[Tensor]:
    return [tensor.clone() for tensor in tensors]


def _assign(targets: Sequence[Tensor], values: Sequence[Tensor]) -> None:
    for target, value in zip(targets, values, strict=True):
        target.copy_(value)
