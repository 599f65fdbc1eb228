"""Holds records out for validation, keeping near copies on the same side."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random

from hanmed.core.document import Document
from hanmed.core.errors import HanmedError

_SHINGLE = 8
_BOILERPLATE = 8  # wording found in more records than this links none of them


def near_copies(documents: Sequence[Document], *, by_id: bool = True) -> list[list[int]]:
    """Records that share an id, a text, or most of their unusual wording.

    One drug from two makers, or one patient's follow-up scans, would otherwise flatter the score.
    """
    leader = list(range(len(documents)))

    def find(number: int) -> int:
        while leader[number] != number:
            leader[number] = number = leader[leader[number]]
        return number

    holders: dict[str, list[int]] = defaultdict(list)
    for number, document in enumerate(documents):
        text = "".join(document.text.split())
        for shingle in {text[at : at + _SHINGLE] for at in range(len(text) - _SHINGLE + 1)}:
            holders[shingle].append(number)
    unusual = [numbers for numbers in holders.values() if len(numbers) <= _BOILERPLATE]
    sizes = Counter(number for numbers in unusual for number in numbers)
    shared = Counter((a, b) for numbers in unusual for a in numbers for b in numbers if a < b)
    for (a, b), count in shared.items():
        if 2 * count > min(sizes[a], sizes[b]) >= 4 * _SHINGLE:
            leader[find(a)] = find(b)
    first: dict[tuple[str, str], int] = {}
    for number, document in enumerate(documents):
        for key in (("text", document.text), ("id", (by_id and document.id) or document.text)):
            leader[find(number)] = find(first.setdefault(key, number))

    groups: dict[int, list[int]] = defaultdict(list)
    for number in range(len(documents)):
        groups[find(number)].append(number)
    return list(groups.values())


def held_out(documents: Sequence[Document], *, folds: int, share: float) -> list[set[int]]:
    """The record numbers that each fold validates on; a single fold holds out `share` of them.

    The split ignores the recipe's seed, so that runs with different seeds can be compared.
    """
    if len(documents) < max(folds, 2):
        raise HanmedError(
            f"Too few labelled records ({len(documents)}) to hold some out. Give at least {max(folds, 2)}."
        )
    groups = near_copies(documents)
    if len(groups) < max(folds, 2):  # all near copies, as a template makes them
        groups = [[number] for number in range(len(documents))]
    Random(0).shuffle(groups)
    held: list[set[int]] = [set() for _ in range(folds)]
    if folds > 1:
        for group in groups:
            min(held, key=len).update(group)
        return held
    for group in groups:
        if len(held[0]) + len(group) <= share * len(documents):
            held[0].update(group)
    return [held[0] or set(sorted(groups, key=len)[0])]
