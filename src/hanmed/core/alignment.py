"""Finds offsets for gold values that are only strings (Zhang et al., section 2.1)."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from hanmed.core.document import Document, Entity
from hanmed.core.view import Vocabulary

# The attribute of a gold entity that may as well be left untagged.
OPTIONAL = "optional"

Place = tuple[int, int]


@dataclass
class Alignment:
    entities: list[Entity] = field(default_factory=list)
    values: int = 0
    # The label and number of each value that has no place. Not its text: this goes into logs.
    misses: list[tuple[str, int]] = field(default_factory=list)


class Aligner:
    """Tags every occurrence of each value. A task can choose among them."""

    item = re.compile(".+")  # what becomes one entity, within a place

    def __init__(self, document: Document, vocabulary: Vocabulary) -> None:
        self._document, self._view = document, vocabulary.view(document.text)
        self.text = self._view.text
        # Each label and folded value, with its number in its field.
        self.values = {
            (label, folded): number
            for label, strings in document.fields.items()
            for number, string in enumerate(strings, 1)
            if (folded := vocabulary.view(string).text.strip("、 "))
        }
        self.taken = [False] * len(self.text)
        self._alignment = Alignment(values=len(self.values))
        self._spare: list[tuple[str, Place]] = []

    def occurrences(self, label: str, value: str) -> list[Place]:
        """Where the value stands, other than in the middle of a number."""
        before = r"(?<!\d)(?<!\d\.)" if value[0].isdigit() else ""
        after = r"(?!\.?\d)" if value[-1].isdigit() else ""
        literal = " ?".join(map(re.escape, value.replace(" ", "")))
        found = list(re.finditer(before + literal + after, self.text)) or re.finditer(literal, self.text)
        return [match.span() for match in found]

    def choose(self, label: str, places: list[Place]) -> tuple[list[Place], list[Place]]:
        """The occurrences that must be tagged, and those that may be."""
        return places, []

    def further_mentions(self) -> Iterable[tuple[str, Place]]:
        """What else must be tagged, once the values are."""
        return ()

    def _is_free(self, place: Place) -> bool:
        return not any(self.taken[slice(*place)])

    def _add(self, label: str, place: Place, *, optional: bool) -> None:
        for item in self.item.finditer(self.text, *place):
            start, end = self._view.original(*item.span())
            entity = Entity(start, end, label, self._document.text[start:end], attributes={OPTIONAL: optional})
            self._alignment.entities.append(entity)
        self.taken[slice(*place)] = [True] * (place[1] - place[0])

    def place(self, label: str, value: str) -> bool:
        if not (free := list(filter(self._is_free, self.occurrences(label, value)))):
            return False
        certain, possible = self.choose(label, free)
        for place in certain:
            self._add(label, place, optional=False)
        self._spare += ((label, place) for place in possible)
        return True

    def align(self) -> Alignment:
        # The longest first, so that a value does not take the place of another that contains it.
        for label, value in sorted(self.values, key=lambda pair: len(pair[1]), reverse=True):
            if not self.place(label, value):
                self._alignment.misses.append((label, self.values[label, value]))
        for label, place in self.further_mentions():
            self._add(label, place, optional=False)
        for label, place in self._spare:
            if self._is_free(place):
                self._add(label, place, optional=True)
        self._alignment.entities.sort(key=lambda entity: entity.start)
        return self._alignment
