"""Label Studio's JSON tasks. It counts code points now, and once counted UTF-16 units."""

from typing import Any

from hanmed.core.document import Document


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


def task_of(document: Document) -> dict[str, Any]:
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
    is_predicted = any(entity.score is not None for entity in document.entities) or document.status
    data = {"text": document.text, "id": document.id, "meta": document.meta}
    return {"data": data, "predictions" if is_predicted else "annotations": [{"result": result}]}
