"""doccano's JSON Lines for sequence labelling, whose offsets count UTF-16 units."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

from hanmed.core.document import Document
from hanmed.formats.labelled.spans import astral_offsets
from hanmed.formats.order import Order
from hanmed.formats.values import encoded


def record_of(document: Document) -> dict[str, Any]:
    astral = astral_offsets(document.text)
    spans = [[*(at + bisect_left(astral, at) for at in (e.start, e.end)), e.label] for e in document.entities]
    return {"id": document.id, "text": document.text, "label": spans, "meta": document.meta}


def write(documents: Iterable[Document], order: Order) -> None:
    with order.path.open("wb") as stream:
        stream.writelines(encoded(record_of(document)) + b"\n" for document in documents)
