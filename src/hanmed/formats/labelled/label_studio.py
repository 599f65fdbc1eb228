"""Label Studio's JSON tasks. It counts code points now, and once counted UTF-16 units."""

from collections.abc import Iterable
from typing import Any

from hanmed.core.document import Document
from hanmed.formats.order import Order
from hanmed.formats.values import encoded

_MODEL = "hanmed"


def flattened(record: dict[str, Any]) -> dict[str, Any]:
    """A task as a plain record. Its labels are the last annotation that was not skipped, or else a prediction."""
    if not isinstance(record.get("data"), dict) or "text" in record:
        return record
    flat = {"id": record.get("id"), **record["data"]}
    for key in ("predictions", "completions", "annotations"):
        for attempt in record[key] if isinstance(record.get(key), list) else []:
            if (
                isinstance(attempt, dict)
                and isinstance(attempt.get("result"), list)
                and not attempt.get("was_cancelled")
            ):
                regions = [r for r in attempt["result"] if isinstance(r, dict) and r.get("type") == "labels"]
                flat["entities"] = [region.get("value", {}) for region in regions]
    return flat


def is_ours(record: dict[str, Any]) -> bool:
    predictions = record.get("predictions")
    is_predicted = isinstance(predictions, list) and any(
        isinstance(own, dict) and own.get("model_version") == _MODEL for own in predictions
    )
    return is_predicted and not record.get("annotations")


def task_of(document: Document, *, of_results: bool) -> dict[str, Any]:
    """For the labelling interface whose controls are named `label` and `text`, as in the NER template."""
    result = [
        {
            "id": f"e{number}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": entity.start, "end": entity.end, "text": entity.text, "labels": [entity.label]},
        }
        for number, entity in enumerate(document.entities)
    ]
    task: dict[str, Any] = {"data": {"text": document.text, "id": document.id, "meta": document.meta}}
    # Label Studio counts a task with any annotation as done, even an empty one.
    if of_results or any(entity.score is not None for entity in document.entities):
        task["predictions"] = [{"model_version": _MODEL, "result": result}]
    elif result or document.labelled:
        task["annotations"] = [{"result": result}]
    return task


def write(documents: Iterable[Document], order: Order) -> None:
    with order.path.open("wb") as stream:
        stream.write(b"[")
        for number, document in enumerate(documents):
            stream.write((b",\n" if number else b"") + encoded(task_of(document, of_results=order.of_results)))
        stream.write(b"]\n")
