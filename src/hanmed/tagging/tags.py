"""BIOES tags: tag 0 is O, and label n has the tags 4n+1 to 4n+4."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

OUTSIDE = 0
BEGIN, INSIDE, END, SINGLE = range(4)


def tag_count(labels: int) -> int:
    return 1 + 4 * labels


def span_tags(label: int, length: int) -> list[int]:
    parts = [SINGLE] if length == 1 else [BEGIN, *[INSIDE] * (length - 2), END]
    return [1 + 4 * label + part for part in parts]


def tag_order(labels: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """For each tag of a model with the `wanted` labels, its number in one with `labels`."""
    return [OUTSIDE, *(1 + 4 * labels.index(label) + part for label in wanted for part in range(4))]


def legal_transitions(tags: int) -> NDArray[np.bool_]:
    """(from, to). The edges of a text count as O, so row and column 0 also rule its ends."""
    label, part = np.divmod(np.arange(tags) - 1, 4)  # O falls out as SINGLE of label -1
    is_open = (part == BEGIN) | (part == INSIDE)
    continues = (part == INSIDE) | (part == END)
    same_label = label[:, None] == label
    legal: NDArray[np.bool_] = np.where(is_open[:, None], continues & same_label, ~continues)
    return legal


def spans_of(path: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """Starts, ends and label numbers of the entities on a legal path."""
    tagged = np.flatnonzero(path)
    label, part = np.divmod(path[tagged] - 1, 4)
    first = (part == BEGIN) | (part == SINGLE)
    return tagged[first], tagged[part >= END] + 1, label[first]
