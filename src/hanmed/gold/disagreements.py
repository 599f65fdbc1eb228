"""Each difference between gold and prediction, in its context."""

from collections.abc import Iterator, Sequence

from hanmed.core.document import Document
from hanmed.core.task import Task
from hanmed.gold import scoring

_CONTEXT = 40


def _place(item: scoring.Item, document: Document, task: Task) -> tuple[int, int] | None:
    label, value = item
    if isinstance(value, tuple):
        return value[0], value[1]
    for entity in document.entities:
        if item in scoring.value_items(entity.label, entity.text, task):
            return entity.start, entity.end
    # Gold without offsets: the first place that has its wording, or for a size its first number.
    for written in document.fields.get(label, []):
        for wording in (str(value), written, written[:3]):
            if item in scoring.value_items(label, written, task) and (at := document.text.find(wording)) >= 0:
                return at, at + len(wording)
    return None


def disagreements(
    gold: Sequence[Document], predicted: Sequence[Document], measure: str, task: Task
) -> Iterator[Document]:
    """A document for each: its text is the context, with the item in 【】, and its meta says what is wrong."""
    items = scoring.items_of(measure, task)
    for wanted, given in zip(gold, predicted, strict=True):
        rows = []
        for kind, own, other in (("missed", wanted, given), ("extra", given, wanted)):
            for item in sorted(items(own) - items(other), key=str):
                if kind == "extra" and item[0] in wanted.partial:
                    continue
                place, text = _place(item, own, task), wanted.text
                start, end = place or (0, 0)
                marked = f"{text[max(start - _CONTEXT, 0) : start]}【{text[start:end]}】{text[end : end + _CONTEXT]}"
                value = text[start:end] if isinstance(item[1], tuple) else item[1]
                meta = {"kind": kind, "label": item[0], "value": value}
                rows.append((start, Document(marked if place else "", id=wanted.id, meta=meta)))
        yield from (row for _, row in sorted(rows, key=lambda row: row[0]))
