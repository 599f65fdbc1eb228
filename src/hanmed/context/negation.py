"""Which entities stand under a denial, as 高血压 does in 否认高血压病史."""

import re
from bisect import bisect_left

from hanmed.context.cues import pattern
from hanmed.core.spans import Span

_CLAUSE_END = re.compile("[,。;:!? ]|$")
_REACH = 60


def negated(spans: list[Span], text: str) -> list[bool]:
    """A denial covers the rest of its clause, so a list shares it. One inside an entity denies nothing."""
    starts = [span.start for span in spans]
    flags = [bool(pattern("negative").match(text, span.end)) for span in spans]
    for cue in pattern("denial").finditer(text):
        first = bisect_left(starts, cue.end())
        if first and spans[first - 1].end > cue.start():
            continue
        clause_end = _CLAUSE_END.search(text, cue.end(), cue.end() + _REACH)
        assert clause_end
        at = cue.end()
        for number in range(first, bisect_left(starts, clause_end.start())):
            if pattern("turn").search(text, at, starts[number]):
                break
            flags[number], at = True, spans[number].end
    return flags
