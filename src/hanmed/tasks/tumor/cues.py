"""The cue words of cues.toml, and the clauses and sentences that they govern."""

import re
from pathlib import Path

from hanmed.context.cues import cue_patterns

_SENTENCE_ENDS = "。;!"
_CLAUSE_ENDS = _SENTENCE_ENDS + ",?"
_REACH = 200  # no cue governs further, even in text without punctuation
_LONGEST_ITEM = 12  # between a denial and what it denies


pattern = cue_patterns(Path(__file__).with_suffix(".toml"))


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


def is_denied(text: str, start: int, end: int) -> bool:
    """Whether the cue word at these offsets is denied, ruled out, or a relative's.

    A denial is spent on the first finding that it meets, which keeps it from running on through
    an impression without punctuation.
    """
    before, after = clause(text, start, end)
    if pattern("family").search(before) or pattern("dismissed").match(after):
        return True
    if pattern("sequel").match(before) and pattern("family").search(
        sentence(text, start, end)[0].rsplit(",", 2)[-2:][0]
    ):
        return True
    if pattern("excludes").match(before) and not pattern("request").search(sentence(text, start, end)[0]):
        return True
    *earlier, governed = pattern("denial", "ruled_out").split(before.rpartition(" ")[2])
    if not earlier or pattern("turn").search(governed):
        return False
    last_item = re.split("[、及或和]", governed)[-1]
    return len(last_item) <= _LONGEST_ITEM and not pattern("finding").search(last_item)


def affirms(text: str, *roles: str) -> bool:
    """Whether any cue of these roles stands in the text undenied."""
    return any(not is_denied(text, *cue.span()) for cue in pattern(*roles).finditer(text))
