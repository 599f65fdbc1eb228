"""Finds offsets for a tumour's values: of their occurrences, the ones that are the tumour."""

import re
from collections.abc import Iterator

from hanmed.context.reading import Reading
from hanmed.core.alignment import Aligner, Place
from hanmed.core.document import Document
from hanmed.core.view import Vocabulary
from hanmed.tasks.tumor.mentions import choose_mentions, vaguer_mentions
from hanmed.tasks.tumor.schema import PRIMARY_SITE, PRIMARY_SIZE
from hanmed.tasks.tumor.words import sizes


class TumorAligner(Aligner):
    """With `vaguer`, it also tags vaguer wordings of the primary site, for the rule most_exact to choose among."""

    item = re.compile("[^、 ](?:[^、]*[^、 ])?")  # a list is scored, and so learnt, item by item

    def __init__(self, document: Document, vocabulary: Vocabulary, *, vaguer: bool) -> None:
        super().__init__(document, vocabulary)
        self._vaguer, self._reading = vaguer, Reading(self.text)
        gold_sizes = (value for label, value in self.values if label == PRIMARY_SIZE)
        self._size_starts = [start for value in gold_sizes for start, _ in self._sizes_like(value)]

    def _sizes_like(self, value: str) -> list[Place]:
        wanted = sizes.canonical(value)
        return [match.span() for match in sizes.SIZE.finditer(self.text) if sizes.canonical(match[0]) == wanted]

    def occurrences(self, label: str, value: str) -> list[Place]:
        return (self._sizes_like(value) if label == PRIMARY_SIZE else []) or super().occurrences(label, value)

    def place(self, label: str, value: str) -> bool:
        if "、" in value and not self.occurrences(label, value):
            placed = [self.place(label, item) for item in value.split("、") if item.strip()]
            return all(placed)
        return super().place(label, value)

    def choose(self, label: str, places: list[Place]) -> tuple[list[Place], list[Place]]:
        return choose_mentions(label, places, self._reading, self._size_starts)

    def further_mentions(self) -> Iterator[tuple[str, Place]]:
        sites = [value for label, value in self.values if label == PRIMARY_SITE and self._vaguer]
        return ((PRIMARY_SITE, place) for place in vaguer_mentions(self._reading, sites, self.taken))
