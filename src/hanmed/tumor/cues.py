"""The cue words of cues.toml, and the clauses and sentences that they govern."""

import re
import tomllib
from functools import cache
from pathlib import Path

_SENTENCE_ENDS = "。;!"
_CLAUSE_ENDS = _SENTENCE_ENDS + ",?"
_REACH = 200  # no cue governs further, even in text without punctuation


@cache
def _table() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@cache
def pattern(*roles: str) -> re.Pattern[str]:
    """Matches any cue of these roles."""
    return re.compile("|".join(cue for role in roles for cue in _table()[role]))


def _around(text: str, start: int, end: int, marks: str) -> tuple[str, str]:
    before, after = text[max(start - _REACH, 0) : start], text[end : end + _REACH]
    first = max(map(before.rfind, marks)) + 1
    last = min((at for at in map(after.find, marks) if at >= 0), default=len(after))
    return before[first:], after[:last]


def clause(text: str, start: int, end: int) -> tuple[str, str]:
    """The text before and after a span, within its clause."""
    return _around(text, start, end, _CLAUSE_ENDS)


def sentence(text: str, start: int, end: int) -> tuple[str, str]:
    """The text before and after a span, within its sentence."""
    return _around(text, start, end, _SENTENCE_ENDS)


def is_denied(text: str, at: int) -> bool:
    """Whether the cue word at this offset stands under a denial, or is ruled out.

    A denial is spent on the first finding that it meets, which keeps it from running on through
    an impression without punctuation.
    """
    before = clause(text, at, at)[0].rpartition(" ")[2]
    *earlier, governed = pattern("denial", "ruled_out").split(before)
    if not earlier or pattern("turn").search(governed):
        return False
    last_item = re.split("[、及或和]", governed)[-1]
    return (
        not re.search("(异常|转移|积液|扩张|肿大|变化|强化|征象)(?!性|的|淋巴结|信号|密度).", last_item)
        and len(last_item) <= 12
    )
