"""Checks the offsets of labelled data against its text."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from hanmed.core.document import Entity
from hanmed.core.errors import HanmedError


class StatedSpan(NamedTuple):
    """A span as a file states it. `quote` is its own copy of the text, if it has one."""

    start: int
    end: int
    label: str
    quote: str | None
    in_utf16: bool = False
    score: Any = None
    attributes: Any = None


def astral_offsets(text: str) -> list[int]:
    """Where the characters stand that UTF-16 counts twice."""
    return [match.start() for match in re.finditer("[\U00010000-\U0010ffff]", text)]


def _from_utf16(text: str) -> Callable[[int], int]:
    in_utf16 = [at + earlier for earlier, at in enumerate(astral_offsets(text))]
    return lambda offset: offset - bisect_left(in_utf16, offset)


def _conventions(text: str, spans: Sequence[StatedSpan]) -> Iterator[Callable[[int], int]]:
    """Each way that tools count offsets, as a conversion to code points."""
    yield _from_utf16(text) if any(span.in_utf16 for span in spans) else int
    if any(span.quote is None for span in spans):
        return  # without quotes, nothing could confirm another way
    yield _from_utf16(text)
    with_lf = [match.start() - earlier for earlier, match in enumerate(re.finditer("\r\n", text))]
    yield lambda offset: offset + bisect_left(with_lf, offset)
    yield lambda offset: offset - 1  # a byte order mark was counted


def _is_quoted(text: str, quote: str | None) -> bool:
    """Label Studio writes a selected line break as a backslash and an n."""
    return quote is None or text.split() in (quote.split(), re.sub(r"\\[rn]", " ", quote).split())


def _entity(text: str, span: StatedSpan, convert: Callable[[int], int]) -> Entity | None:
    start, end = convert(span.start), convert(span.end)
    if not 0 <= start < end <= len(text) or not _is_quoted(text[start:end], span.quote):
        return None
    score = span.score if isinstance(span.score, int | float) else None
    return Entity(
        start, end, span.label, text[start:end], score, span.attributes if isinstance(span.attributes, dict) else {}
    )


def checked_entities(text: str, spans: Sequence[StatedSpan], place: str) -> list[Entity]:
    """Entities under the first way of counting by which every span quotes the text correctly."""
    wrong: list[StatedSpan] = []
    for convert in _conventions(text, spans):
        entities = [_entity(text, span, convert) for span in spans]
        if all(entities):
            return list(filter(None, entities))
        wrong = wrong or [span for span, entity in zip(spans, entities, strict=True) if not entity]
    others = f", nor do {len(wrong) - 1} more" if len(wrong) > 1 else ""
    raise HanmedError(
        f"{place}: the {wrong[0].label} at {wrong[0].start}-{wrong[0].end} does not match the text{others}. "
        "Was the text edited after it was labelled?"
    )
