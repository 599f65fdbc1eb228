"""A row of entities to which rules add."""

from collections.abc import Iterable, Sequence

from hanmed.core.spans import Span, in_text_order

KNOWN = 1.0  # the score of an entity that a rule found


class Row:
    """Spans that do not overlap."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._at = {at: span for span in spans for at in range(span.start, span.end)}

    def add(self, span: Span, *, replacing: Sequence[str] = ()) -> bool:
        """If its place is free, or held only by spans with these labels. Says whether it was added."""
        there = {self._at[at] for at in range(span.start, span.end) if at in self._at}
        is_there = any((own.start, own.end, own.label) == (span.start, span.end, span.label) for own in there)
        if not is_there and all(own.label in replacing for own in there):
            for at in (at for own in there for at in range(own.start, own.end)):
                del self._at[at]
            self._at |= dict.fromkeys(range(span.start, span.end), span)
            return True
        return False

    def spans(self) -> list[Span]:
        return in_text_order(set(self._at.values()))
