"""Shares nested gold between a network's two heads, each of which holds one flat row of tags."""

from collections import Counter
from collections.abc import Collection, Sequence

from hanmed.core.document import Document, Entity, flat_entities

_LEAST_SHARE = 0.1  # of a label's entities that hold another, for it to belong in the second head


def _holds_another(entity: Entity, entities: Sequence[Entity]) -> bool:
    return any(other is not entity and entity.start <= other.start and other.end <= entity.end for other in entities)


def outer_labels(documents: Sequence[Document]) -> list[str]:
    """The labels whose entities often hold others, or else the one that most does. None if the gold is flat."""
    nesting = [d.entities for d in documents if len(flat_entities(d.entities)) < len(d.entities)]
    holding = Counter(entity.label for entities in nesting for entity in entities if _holds_another(entity, entities))
    totals = Counter(entity.label for document in documents for entity in document.entities)
    often = sorted(label for label, count in holding.items() if count >= _LEAST_SHARE * totals[label])
    return often or [label for label, _ in holding.most_common(1)]


def layers_of(entities: Sequence[Entity], outer: Collection[str]) -> list[list[Entity]]:
    """For each head, its entities. One goes to its label's head or, if that place is taken, to the other."""
    if not outer:
        return [flat_entities(entities)]
    layers: list[list[Entity]] = [[], []]
    taken: list[set[int]] = [set(), set()]
    # Where a label nests within itself, the longer belongs in the second head and the shorter in the first.
    for entity in sorted(
        entities, key=lambda e: (e.label not in outer, (e.start - e.end) * (1 if e.label in outer else -1))
    ):
        own = int(entity.label in outer)
        for number in (own, 1 - own):
            if taken[number].isdisjoint(range(entity.start, entity.end)):
                taken[number].update(range(entity.start, entity.end))
                layers[number].append(entity)
                break
    return layers
