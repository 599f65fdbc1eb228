"""Overlapping windows, cut at sentence ends, so that no text is too long for the network."""

from typing import Literal, NamedTuple

Mode = Literal["overlap", "head_and_tail"]

# From the best place to cut to the worst. The text is folded, so these are half-width.
_BREAKS = ("。!?", "; ", ",")


class Window(NamedTuple):
    """The network reads `start:end`, and answers for the entities centred in `own_start:own_end`."""

    start: int
    end: int
    own_start: int
    own_end: int


def _last_break(text: str, earliest: int, latest: int) -> int:
    for marks in _BREAKS:
        found = max(text.rfind(mark, earliest, latest) for mark in marks)
        if found >= 0:
            return found + 1
    return latest


def cut(text: str, *, size: int, overlap: int, mode: Mode = "overlap") -> list[Window]:
    """Windows of at most `size` characters that share at least `overlap`.

    An entity up to `overlap` long lies whole in the window that owns its centre. `head_and_tail`
    is the inference of Zhang et al. (section 3), which skips the middle of a very long text.
    """
    length = len(text)
    if mode == "head_and_tail" and length > size:
        return [Window(0, size, 0, length // 2), Window(length - size, length, length // 2, length)]
    windows = []
    start = own_start = 0
    while length - start > size:
        end = _last_break(text, start + size * 3 // 4, start + size)
        following = _last_break(text, end - 2 * overlap, end - overlap)
        own_end = (following + end) // 2
        windows.append(Window(start, end, own_start, own_end))
        start, own_start = following, own_end
    if length:
        windows.append(Window(start, length, own_start, length))
    return windows
