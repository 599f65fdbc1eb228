"""Groups examples of like length, for a step of the optimiser and for a pass through the network."""

from collections.abc import Sequence, Sized
from random import Random
from typing import Protocol, TypeVar


class _HasIds(Protocol):
    @property
    def ids(self) -> Sized: ...


Item = TypeVar("Item", bound=_HasIds)


def batches(examples: Sequence[Item], size: int, random: Random) -> list[list[Item]]:
    """Shuffled batches of similar lengths, which waste little on padding."""
    ordered = sorted(examples, key=lambda example: len(example.ids) * random.uniform(0.85, 1.15))
    grouped = [ordered[at : at + size] for at in range(0, len(ordered), size)]
    random.shuffle(grouped)
    return grouped


def passes(lengths: Sequence[int], characters: int) -> list[list[int]]:
    """The numbers of windows to run together, so that no pass exceeds `characters` with its padding."""
    groups: list[list[int]] = []
    for number in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        if groups and (len(groups[-1]) + 1) * lengths[groups[-1][0]] <= characters:
            groups[-1].append(number)
        else:
            groups.append([number])
    return groups
