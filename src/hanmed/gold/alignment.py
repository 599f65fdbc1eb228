"""Finds offsets for gold values that are only strings (Zhang et al., section 2.1)."""

import re
from dataclasses import dataclass, field

from hanmed.core.document import Document, Entity
from hanmed.core.view import Vocabulary
from hanmed.gold.mentions import choose_mentions, vaguer_mentions
from hanmed.labels import PRIMARY_SITE, PRIMARY_SIZE
from hanmed.tumor import sizes

# The attribute of a gold entity that may as well be left untagged.
OPTIONAL = "optional"

Place = tuple[int, int]


@dataclass
class Alignment:
    entities: list[Entity] = field(default_factory=list)
    values: int = 0
    # The label and number of each value that has no place. Not its text: this goes into logs.
    misses: list[tuple[str, int]] = field(default_factory=list)


def _occurrences(value: str, text: str) -> list[Place]:
    """Where the value stands, other than in the middle of a number."""
    before = r"(?<!\d)(?<!\d\.)" if value[0].isdigit() else ""
    after = r"(?!\.?\d)" if value[-1].isdigit() else ""
    literal = " ?".join(map(re.escape, value.replace(" ", "")))
    found = list(re.finditer(before + literal + after, text)) or re.finditer(literal, text)
    return [match.span() for match in found]


def _size_occurrences(value: str, text: str) -> list[Place]:
    wanted = sizes.canonical(value)
    return [match.span() for match in sizes.SIZE.finditer(text) if sizes.canonical(match[0]) == wanted]


def align(document: Document, vocabulary: Vocabulary, *, tumor: bool, vaguer: bool = False) -> Alignment:
    """Tag every occurrence of each value or, in a tumour report, the ones that are the tumour.

    With `vaguer`, also tag vaguer wordings of the primary site, for the rule most_exact to choose among.
    """
    view = vocabulary.view(document.text)
    text = view.text
    values = {
        (label, folded): number
        for label, strings in document.fields.items()
        for number, string in enumerate(strings, 1)
        if (folded := vocabulary.view(string).text.strip("、 "))
    }
    gold_sizes = [value for label, value in values if label == PRIMARY_SIZE]
    size_starts = [start for value in gold_sizes for start, _ in _size_occurrences(value, text)]
    taken = [False] * len(text)
    alignment = Alignment(values=len(values))
    spare: list[tuple[str, Place]] = []

    def add(label: str, place: Place, *, optional: bool) -> None:
        # A tumour list is scored, and so learnt, item by item.
        for item in re.compile("[^、 ](?:[^、]*[^、 ])?" if tumor else ".+").finditer(text, *place):
            start, end = view.original(*item.span())
            entity = Entity(start, end, label, document.text[start:end], attributes={OPTIONAL: optional})
            alignment.entities.append(entity)
        taken[slice(*place)] = [True] * (place[1] - place[0])

    def place_value(label: str, value: str) -> bool:
        found = _size_occurrences(value, text) if tumor and label == PRIMARY_SIZE else []
        found = found or _occurrences(value, text)
        if not found and tumor and "、" in value:
            return all([place_value(label, item) for item in value.split("、") if item.strip()])  # noqa: C419
        free = [place for place in found if not any(taken[slice(*place)])]
        certain, possible = choose_mentions(label, free, text, size_starts) if tumor and free else (free, [])
        for place in certain:
            add(label, place, optional=False)
        spare.extend((label, place) for place in possible)
        return bool(free)

    # The longest first, so that 纵隔 does not take the place of 纵隔淋巴结.
    for label, value in sorted(values, key=lambda pair: len(pair[1]), reverse=True):
        if not place_value(label, value):
            alignment.misses.append((label, values[label, value]))
    if vaguer:
        for place in vaguer_mentions(text, [value for label, value in values if label == PRIMARY_SITE], taken):
            add(PRIMARY_SITE, place, optional=False)
    for label, place in spare:
        if not any(taken[slice(*place)]):
            add(label, place, optional=True)
    alignment.entities.sort(key=lambda entity: entity.start)
    return alignment
