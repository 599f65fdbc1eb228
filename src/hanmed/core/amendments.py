"""What a person changed in a document's values, in a form that still holds when those are worked out again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from hanmed.core.schema import Record

WHOLE = ""  # the key of a record's evidence as a whole


@dataclass
class Amendment:
    """For one record, such as a tumour's card or one of its metastases. Every record has one, even if unchanged.

    In a list of them, those of the records that stand come first, in the same order.
    """

    id: int = 0
    of: str | None = None  # what its record is known by, before any change
    values: dict[str, Any] = field(default_factory=dict)  # in the order in which they were set
    lists: dict[str, list[Amendment]] = field(default_factory=dict)  # for the records within it
    is_added: bool = False
    is_removed: bool = False
    evidence: dict[str, list[int]] = field(default_factory=dict)  # the entities behind each value, as last shown


Amendments = dict[str, list[Amendment]]  # by the key of the value


def paired(
    records: Sequence[Record], amendments: Sequence[Amendment], known_by: Callable[[Record], str]
) -> list[tuple[Record | None, Amendment]]:
    """Each record with a copy of its amendment, and then None with each that adds a record.

    A new record takes over from one that has gone, so moving the ends of a span resets nothing.
    """
    waiting = sorted(amendments, key=lambda own: (own.is_added, own.id))
    ids = count(max((own.id for own in amendments), default=0) + 1)

    def take(name: str | None) -> Amendment | None:
        for at, own in enumerate(waiting):
            if own.of == name if name is not None else not (own.is_added or own.is_removed):
                return waiting.pop(at)
        return None

    named = [take(known_by(record)) for record in records]
    pairs: list[tuple[Record | None, Amendment]] = [
        (record, replace(own or take(None) or Amendment(next(ids)), of=known_by(record)))
        for record, own in zip(records, named, strict=True)
    ]
    return pairs + [(None, replace(own)) for own in waiting if own.is_added and not own.is_removed]
