"""The four masking strategies of Shao et al., Table I."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from random import Random
from typing import Literal

import torch
from torch import Tensor

Masking = Literal["character", "whole-word", "n-gram", "mac"]
Word = tuple[int, ...]  # token ids

_SHARE = 0.15
_WORDS_IN_A_ROW = {1: 40, 2: 30, 3: 20, 4: 10}  # and the percentage of each
_MOST_WORDS = 20_000  # of each length
_SIMILAR = 0.5  # the least cosine


class SimilarWords:
    """The corpus word of the same length that is nearest by mean character embedding."""

    def __init__(self, words: Iterable[Word], embeddings: Tensor) -> None:
        self._by_length: dict[int, list[Word]] = {}
        for word, _ in Counter(words).most_common():
            self._by_length.setdefault(len(word), []).append(word)
        self._nearest: dict[Word, Word] = {}
        centred = embeddings.detach() - embeddings.detach().mean(dim=0)
        for everyone in self._by_length.values():
            common = everyone[:_MOST_WORDS]
            vectors = torch.nn.functional.normalize(centred[torch.tensor(common)].mean(dim=1))  # (words, size)
            for numbers in torch.arange(len(common)).split(1000):
                cosines = vectors[numbers] @ vectors.T
                cosines[torch.arange(len(numbers)), numbers] = -1
                for number, cosine, other in zip(*(t.tolist() for t in (numbers, *cosines.max(1))), strict=True):
                    if cosine >= _SIMILAR:
                        self._nearest[common[number]] = common[other]

    def similar(self, word: Word, random: Random) -> Word:
        return self._nearest.get(word) or self.any(len(word), random)

    def any(self, length: int, random: Random) -> Word:
        if words := self._by_length.get(length):
            return random.choice(words)
        tokens = random.choice(next(iter(self._by_length.values())))
        return tuple(random.choices(tokens, k=length))


def mask(
    words: Sequence[Word], masking: Masking, mask_token: int, lexicon: SimilarWords, random: Random
) -> tuple[list[int], list[int]]:
    """The tokens with about 15% of them chosen for prediction, and the chosen positions.

    As in BERT, a chosen unit is hidden 8 times in 10, made random once and left once. Mac hides it
    behind a similar word, because no [MASK] will occur in fine-tuning.
    """
    tokens = [token for word in words for token in word]
    edges = range(len(tokens) + 1) if masking == "character" else [0, *accumulate(map(len, words))]
    units = list(pairwise(edges))
    budget = max(1, round(_SHARE * len(tokens)))
    chosen: set[int] = set()
    for first in random.sample(range(len(units)), len(units)):
        count = 1
        if masking in ("n-gram", "mac"):
            [count] = random.choices(list(_WORDS_IN_A_ROW), list(_WORDS_IN_A_ROW.values()))
        run = units[first : first + count]
        positions = range(run[0][0], run[-1][1])
        if chosen and (len(chosen) + len(positions) > budget or not chosen.isdisjoint(positions)):
            continue
        chosen.update(positions)
        draw = random.random()
        for start, end in run:
            if draw >= 0.9:
                tokens[start:end] = lexicon.any(end - start, random)
            elif draw >= 0.1 and masking == "mac":
                tokens[start:end] = lexicon.similar(tuple(tokens[start:end]), random)
            elif draw >= 0.1:
                tokens[start:end] = [mask_token] * (end - start)
    return tokens, sorted(chosen)
