"""Checks the offsets of labelled data against its text."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from hanmed.document import Entity
from hanmed.errors import HanmedError


class StatedSpan(NamedTuple):
    """A span as a file states it. `quote` is its own copy of the text, if it has one."""

    start: int
    end: int
    label: str
    quote: str | None


def _conventions(text: str) -> Iterator[Callable[[int], int]]:
    """Each way that tools count offsets, as a conversion to code points."""
    yield int
    astral = [at for at, character in enumerate(text) if character > "\uffff"]
    in_utf16 = [at + earlier for earlier, at in enumerate(astral)]
    yield lambda offset: offset - bisect_left(in_utf16, offset)
    returns = [at for at in range(len(text)) if text.startswith("\r\n", at)]
    with_lf = [at - earlier for earlier, at in enumerate(returns)]
    yield lambda offset: offset + bisect_left(with_lf, offset)
    yield lambda offset: offset - 1  # a byte order mark was counted


def checked_entities(text: str, spans: Sequence[StatedSpan], place: str) -> list[Entity]:
    """Entities under the first way of counting by which every span quotes the text correctly."""
    first_wrong = None
    for convert in _conventions(text):
        entities = []
        for span in spans:
            start, end = convert(span.start), convert(span.end)
            quoted = span.quote is None or span.quote.split() == text[start:end].split()
            if not (0 <= start < end <= len(text) and quoted):
                first_wrong = first_wrong or span
                break
            entities.append(Entity(start, end, span.label, text[start:end]))
        else:
            return entities
        if any(span.quote is None for span in spans):
            break  # without quotes, nothing could confirm another way of counting
    assert first_wrong
    raise HanmedError(
        f"{place}: the {first_wrong.label} at {first_wrong.start}-{first_wrong.end} does not match the "
        "text. Was the text edited after it was labelled?"
    )
