"""The network's view of a text: folded characters that map back to the original offsets."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hanmed.core.noise import without_noise

Ids = NDArray[np.int64]

UNKNOWN = 0
SPACE = 1
RESERVED = "\ufffd "  # the characters that stand for UNKNOWN and SPACE
HINT_STEP = 1 << 21  # above every character id: the network reads id + hint × HINT_STEP
_DROPPED = -1


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")


def _text_of(codes: NDArray[np.uint32]) -> str:
    return codes.astype("<u4", copy=False).tobytes().decode("utf-32-le", "surrogatepass")


@dataclass(frozen=True, slots=True)
class View:
    """One position per kept character: its id, its folded form, and its start and end in the original."""

    ids: Ids
    text: str
    offsets: Ids
    ends: Ids

    def __len__(self) -> int:
        return len(self.text)

    def original(self, start: int, end: int) -> tuple[int, int]:
        """The original offsets of a non-empty span of the view."""
        return self.offsets.item(start), self.ends.item(end - 1)

    def viewed(self, start: int, end: int) -> tuple[int, int]:
        """The part of the view that lies within a span of the original. It may be empty."""
        first, last = self.offsets.searchsorted((start, end)).tolist()
        return first, last

    def select(self, spans: list[tuple[int, int]]) -> View:
        """A view of these spans alone, given in order."""
        keep = np.zeros(len(self), dtype=bool)
        for start, end in spans:
            keep[start:end] = True
        return View(self.ids[keep], "".join(self.text[s:e] for s, e in spans), self.offsets[keep], self.ends[keep])


class Vocabulary:
    """Maps text to views. A model stores its own, so a newer Unicode cannot change its results.

    `characters` are in id order. `variants[i]` (a width, case or traditional form) is read as
    `folded[i]`, and the characters of `dropped` are not read at all.
    """

    def __init__(self, *, characters: str, variants: str, folded: str, dropped: str) -> None:
        self.characters, self.variants, self.folded, self.dropped = characters, variants, folded, dropped
        self._codes = code_points(characters)
        highest = int(code_points(characters + variants + dropped).max())
        self._ids = np.full(highest + 2, UNKNOWN, dtype=np.int32)  # the last entry serves all higher
        self._ids[self._codes] = np.arange(len(characters))
        self._ids[code_points(variants)] = self._ids.take(code_points(folded), mode="clip")
        self._ids[code_points(dropped)] = _DROPPED

    def __len__(self) -> int:
        return len(self.characters)

    def to_dict(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in ("characters", "variants", "folded", "dropped")}

    @cached_property
    def _folding(self) -> dict[int, int]:
        return str.maketrans(self.variants, self.folded)

    def fold(self, text: str) -> str:
        return text.translate(self._folding)

    def view(self, text: str) -> View:
        if not (cleaned := without_noise(text, self.fold)):
            return self._view(text)
        view = self._view(cleaned.text)
        return View(view.ids, view.text, cleaned.starts[view.offsets], cleaned.ends[view.offsets])

    def _view(self, text: str) -> View:
        codes = code_points(text)
        ids = self._ids.take(codes, mode="clip")
        if ids.size and ids.min() > SPACE:  # nothing to drop or to keep unfolded, as in most short texts
            edges = np.arange(len(ids) + 1)
            return View(ids.astype(np.int64), _text_of(self._codes[ids]), edges[:-1], edges[1:])
        offsets = np.flatnonzero(ids != _DROPPED)
        # A run of white space is one position and none at either end, so CRLF reads like LF.
        keep = ids[offsets] != SPACE
        visible = np.flatnonzero(keep)
        if visible.size:
            keep[visible[:-1] + 1] = True
        offsets = offsets[keep]
        kept = ids[offsets].astype(np.int64)
        # A character that the model does not know is still itself to rules and terms.
        folded = np.where(kept == UNKNOWN, codes[offsets], self._codes[kept])
        return View(kept, _text_of(folded), offsets, offsets + 1)
