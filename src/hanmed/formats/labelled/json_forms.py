"""The ways in which a JSON record states its labels: hanmed's, Tianchi's, Yidu-S4K's, CMeEE's, CLUENER's and tools'."""

from typing import Any

from hanmed.core.document import Document, fields_of
from hanmed.core.errors import HanmedError
from hanmed.formats.labelled.spans import StatedSpan, checked_entities

_SPAN_LISTS = ("entities", "annotations", "label", "labels")
# The keys of a span's start, end, label and text.
_SPAN_FORMS = (
    ("start", "end", "label", "text"),  # hanmed
    ("start", "end", "labels", "text"),  # Label Studio
    ("start_pos", "end_pos", "label_type", "text"),  # Yidu-S4K
    ("start_offset", "end_offset", "label", "entity"),  # Tianchi, and doccano with relations
    ("start_idx", "end_idx", "type", "entity"),  # CMeEE
)


class UnknownShapeError(HanmedError):
    """A record has no labels, or has them in a form that is not read."""


def _is_clueners(labels: object) -> bool:
    """{label: {text: [[start, last], ...]}}."""
    if not (isinstance(labels, dict) and all(isinstance(texts, dict) for texts in labels.values())):
        return False
    lists = [places for texts in labels.values() for places in texts.values()]
    return all(isinstance(own, list) and all(isinstance(p, list) and len(p) == 2 for p in own) for own in lists)


def take_labels(record: dict[str, Any]) -> dict[str, Any]:
    """Remove and return the keys that hold labels. A user's own "label": "urgent" stays."""
    if record.keys().isdisjoint((*_SPAN_LISTS, "words", "fields")):
        return {}
    if _is_clueners(record.get("label")):
        record["label"] = [
            {"start_idx": start, "end_idx": end, "type": label, "entity": text}
            for label, texts in record["label"].items()
            for text, places in texts.items()
            for start, end in places
        ]
    keys = [key for key in (*_SPAN_LISTS, "words") if isinstance(record.get(key), list)]
    keys = [key for key in keys if all(isinstance(item, list | dict) for item in record[key])]
    if isinstance(record.get("fields"), dict):
        keys.append("fields")
    if keys and isinstance(partial := record.get("partial"), list) and all(isinstance(own, str) for own in partial):
        keys.append("partial")
    return {key: record.pop(key) for key in keys}


def _stated(key: str, span: Any) -> list[StatedSpan]:
    if isinstance(span, list):  # doccano
        span = dict(zip(_SPAN_FORMS[3], span, strict=False))
    start, end, label, quote = next(form for form in _SPAN_FORMS if form[0] in span and form[2] in span)
    first, last, text = int(span[start]), int(span[end]), span.get(quote)
    names = span[label] if isinstance(span[label], list) else [span[label]]
    is_whole = (first, last) == (span[start], span[end])  # pandas writes 3 as 3.0
    if not (is_whole and isinstance(text, str | None) and all(isinstance(name, str) for name in names)):
        raise ValueError
    if end == "end_idx" and (text is None or len(text) > last - first):  # inclusive, until CMeEE-V2
        last += 1
    in_utf16 = start == "start_offset" and text is None and key != "annotations"  # doccano counts as JavaScript does
    return [StatedSpan(first, last, name, text, in_utf16, span.get("score"), span.get("attributes")) for name in names]


def read_labels(labels: dict[str, Any], document: Document, place: str) -> None:
    fields = labels.get("fields", {})
    try:
        spans = [stated for key in _SPAN_LISTS for span in labels.get(key, []) for stated in _stated(key, span)]
        if not all(isinstance(values, list) and all(isinstance(v, str) for v in values) for values in fields.values()):
            raise ValueError
        document.words = [(int(start), int(end)) for start, end in labels.get("words", [])] or None
    except (KeyError, OverflowError, StopIteration, TypeError, ValueError):
        raise UnknownShapeError(
            f"{place}: each entity needs a whole start and end and a label, and each field a list of strings."
        ) from None
    document.entities = checked_entities(document.text, spans, place)
    document.partial = frozenset(labels.get("partial", ()))
    document.fields = fields or fields_of(document.entities)
