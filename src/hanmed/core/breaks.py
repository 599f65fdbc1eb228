"""Tells the line breaks that only wrap a line from those that end an item."""

import re
import zlib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

WEIGHTS = Path(__file__).with_suffix(".bin")  # one signed byte each, fitted by tools/fit_text_tables.py
WEIGHT_COUNT = 1 << 18
PARTS_OF_A_NAT = 16
CONTEXT = 3  # characters on each side of a break

LINE_END = "[\r\n\v\f\x85\u2028]"
_BREAK = re.compile(rf"{LINE_END}(?:\s*{LINE_END})?")
_STARTS_ITEM = re.compile(r"[【\[①-⑳•·●◆*]|\(?[\d一二三四五六七八九十]{1,2}(?:[、)]|\.(?!\d))")
_DIGITS = str.maketrans("123456789", "0" * 9)
# How many characters before and after the break each feature reads.
_FEATURES = ((0, 0), (1, 0), (0, 1), (2, 0), (0, 2), (1, 1), (3, 0), (0, 3), (2, 1), (1, 2))
# The log-odds of a clause's end above which a break stays: anywhere, and at the margin of a wrapped text.
_ENDS_ITEM, _ENDS_ITEM_AT_MARGIN = -3.5, 3.0
_BLANK_LINE = 2.5  # what it adds to those odds
_NARROWEST_MARGIN = 16  # columns


def features(before: str, after: str) -> list[int]:
    """The weights that judge a break between these folded characters."""
    before, after = before.translate(_DIGITS).rjust(CONTEXT, "。"), after.translate(_DIGITS).ljust(CONTEXT, "。")
    keys = (f"{before[CONTEXT - left :]}\n{after[:right]}" for left, right in _FEATURES)
    return [zlib.crc32(key.encode("utf-8", "replace")) % WEIGHT_COUNT for key in keys]


@cache
def _weights() -> memoryview:
    return memoryview(WEIGHTS.read_bytes()).cast("b")


def _at_margin(lines: list[str]) -> list[bool]:
    """Which lines a program cut at one width, counted in characters or in columns."""
    in_columns = [len(line.encode("gb18030", "replace")) for line in lines]
    if max(in_columns) >= _NARROWEST_MARGIN:
        for widths, slack in ((list(map(len, lines)), 0), (in_columns, 1)):
            margin = max(widths) - slack
            full = [width >= margin for width in widths]
            # Two short items are often as long as each other by chance.
            if sum(full[:-1]) >= (2 if max(in_columns) >= 2 * _NARROWEST_MARGIN else 3):
                return full
    return [False] * len(lines)


def _odds_of_an_end(before: str, after: str) -> float:
    if before[-1] in "、,(" or after[0] in "、,。;:)?!%":
        return -float("inf")
    if before[-1] in "。;:!?":
        return 0.0  # the mark itself ends the item, so at a margin the break adds nothing
    if _STARTS_ITEM.match(after):
        return 0.0 if before[-1] in ".×*" else _ENDS_ITEM_AT_MARGIN + 1
    return sum(map(_weights().__getitem__, features(before, after))) / PARTS_OF_A_NAT


def wraps(text: str, fold: Callable[[str], str]) -> Iterator[tuple[int, int]]:
    """The spans of the breaks that are no part of the text. `fold` gives characters their plain forms."""
    lines = _BREAK.split(text)
    for match, line, following, is_full in zip(
        _BREAK.finditer(text), lines, lines[1:], _at_margin(lines), strict=False
    ):
        before, after = line.rstrip(), following.lstrip()
        if not (before and after):
            continue
        odds = _odds_of_an_end(fold(before[-CONTEXT:]), fold(after[: CONTEXT + 1]))
        if len(match[0].replace("\r\n", "\n")) > 1 and not is_full:
            odds += _BLANK_LINE
        if odds < _ENDS_ITEM and not is_full:
            yield match.start() - (len(line) - len(before)), match.end() + len(following) - len(after)
        elif is_full and odds < _ENDS_ITEM_AT_MARGIN:
            yield match.span()
