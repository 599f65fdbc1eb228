"""Candidate entities, at the offsets of a view."""

from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int
    label: str
    score: float


def in_text_order(spans: Iterable[Span]) -> list[Span]:
    """Of two that start together, the longer comes first."""
    return sorted(spans, key=lambda span: (span.start, -span.end, span.label))


def _conflict(first: Span, second: Span, *, may_nest: bool) -> bool:
    if first.end <= second.start or second.end <= first.start:
        return False
    is_nested = (first.start - second.start) * (first.end - second.end) <= 0
    is_repeated = (first.start, first.end, first.label) == (second.start, second.end, second.label)
    return is_repeated or not (may_nest and is_nested)


def without_conflicts(spans: Iterable[Span], *, may_nest: bool) -> list[Span]:
    """In text order. Of spans that overlap the likelier stays, unless one lies within the other and they `may_nest`."""
    closed: list[Span] = []
    open_spans: list[Span] = []
    reached = 0
    for span in sorted(spans):
        is_clear, reached = span.start >= reached, max(reached, span.end)
        if is_clear:  # as most are
            closed += open_spans
            open_spans = [span]
            continue
        closed += (other for other in open_spans if other.end <= span.start)
        open_spans = [other for other in open_spans if other.end > span.start]
        rivals = [other for other in open_spans if _conflict(other, span, may_nest=may_nest)]
        if all(span.score > rival.score for rival in rivals):
            open_spans = [*(other for other in open_spans if other not in rivals), span]
    return in_text_order(closed + open_spans)
