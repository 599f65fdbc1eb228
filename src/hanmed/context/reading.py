"""A text whose sentences, sections and cues are each found once, for every step to share."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from hanmed.context.assertions import Assertion, Assertions
from hanmed.context.boundaries import Units
from hanmed.context.roles import Roles
from hanmed.context.rules import Cue, find_cues
from hanmed.context.sections import Section, find_sections
from hanmed.core.spans import Span


def _outside(cues: Sequence[Cue], spans: Sequence[Span]) -> list[Cue]:
    """The cues that are no part of any span. The spans are in text order."""
    starts, reached = [span.start for span in spans], list(accumulate((span.end for span in spans), max))
    kept = []
    for cue in cues:
        # In 怀疑有机磷中毒, the entity takes the cue's last character.
        at = bisect_left(starts, cue.end - 1)
        if cue.end - cue.start > 2 and starts[at : at + 1] == [cue.end - 1]:
            cue = cue._replace(end=cue.end - 1)
        if not (before := bisect_right(starts, cue.end - 1)) or reached[before - 1] <= cue.start:
            kept.append(cue)
    return kept


class Reading:
    """`text` is a view's folded text. Nothing is looked for until a step asks for it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._asserted: dict[tuple[int, int], Assertion] = {}

    @cached_property
    def clauses(self) -> Units:
        return Units(self.text, "clause")

    @cached_property
    def lines(self) -> Units:
        return Units(self.text, "line")

    @cached_property
    def sentences(self) -> Units:
        return Units(self.text, "sentence")

    @cached_property
    def sections(self) -> list[Section]:
        return find_sections(self.text)

    @cached_property
    def _cues(self) -> list[Cue]:
        return find_cues("assertions", self.text)

    @cached_property
    def _assertions(self) -> Assertions:
        return Assertions(self, self._cues)

    @cached_property
    def _role_cues(self) -> list[Cue]:
        return find_cues("roles", self.text)

    def section_at(self, at: int) -> Section:
        return self.sections[bisect_left(self.sections, (at + 1,)) - 1]

    def _around(self, units: Units, start: int, end: int) -> tuple[str, str]:
        first, last = units.around(start, end)
        return self.text[first:start], self.text[end:last].rstrip(",。;!? ")

    def clause(self, start: int, end: int) -> tuple[str, str]:
        """The text before and after a span, within its clause."""
        return self._around(self.clauses, start, end)

    def sentence(self, start: int, end: int) -> tuple[str, str]:
        return self._around(self.sentences, start, end)

    def assertion(self, start: int, end: int) -> Assertion:
        if not (found := self._asserted.get((start, end))):
            found = self._asserted[start, end] = self._assertions.about(start, end)
        return found

    def assertions(self, spans: Sequence[Span]) -> list[Assertion]:
        """Of entities in text order, whose own words are no cues."""
        engine = Assertions(self, _outside(self._cues, spans))
        return [engine.about(span.start, span.end) for span in spans]

    def roles(self, spans: Sequence[Span], kinds: Sequence[str | None]) -> list[str | None]:
        """Of entities in text order. One without a kind has no role."""
        engine = Roles(self, _outside(self._role_cues, spans))
        return [kind and engine.of(span.start, span.end, kind) for span, kind in zip(spans, kinds, strict=True)]
