"""JSON and JSON Lines: hanmed's own documents, and the forms of the Tianchi and Yidu-S4K data."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import date, time
from pathlib import Path
from typing import IO, Any

from python_calamine import CellError

from hanmed.document import Document, fields_of
from hanmed.errors import HanmedError
from hanmed.formats.spans import StatedSpan, checked_entities

_TEXT_KEYS = ("text", "originalText")
# The key of each form's list of spans, then the keys of a span's start, end, label and text.
_SPAN_FORMS = (
    ("entities", "start", "end", "label", "text"),
    ("entities", "start_pos", "end_pos", "label_type", "text"),
    ("annotations", "start_offset", "end_offset", "label", "entity"),
)
_FIRST_LINE = re.compile(r"\s*([^\r\n]*)")
_RESULT_KEYS = ("entities", "annotations", "fields", "needs_review", "status", "words")


def is_lines(content: str, suffix: str) -> bool:
    """Whether a file is JSON Lines. Public data sets often name it .json or .txt."""
    first = _FIRST_LINE.match(content)
    assert first
    if suffix not in (".json", ".txt"):
        return not first[1].startswith("[")
    is_object = first[1].startswith("{") and first[1].rstrip().endswith("}")
    return is_object and (suffix == ".json" or any(f'"{key}"' in first[1] for key in _TEXT_KEYS))


def _load(source: str, path: Path, line: int) -> Any:
    try:
        return json.loads(source, parse_constant=lambda _: None)  # NaN could not be written back as JSON
    except json.JSONDecodeError as error:
        place = f"{path}, line {line + error.lineno - 1}"
        raise HanmedError(f"{place}: not valid JSON ({error.msg}: column {error.colno}).") from None
    except (RecursionError, ValueError):
        raise HanmedError(f"{path}, line {line}: JSON nested too deeply, or a number too long.") from None


def parse_lines(content: str, path: Path, *, id_prefix: str, text_keys: list[str], gold: bool) -> Iterator[Document]:
    for number, match in enumerate(re.finditer(r"[^\r\n]*(?:\r\n?|\n|$)", content), 1):
        if line := match[0].strip().removeprefix("\ufeff"):  # joined files bring their marks along
            yield _document(
                _load(line, path, number), f"{id_prefix}{number}", f"{path}, line {number}", text_keys, gold
            )


def parse(content: str, path: Path, *, id_prefix: str, text_keys: list[str], gold: bool) -> Iterator[Document]:
    """A list of records, or one."""
    loaded = _load(content, path, 1)
    for number, record in enumerate(loaded if isinstance(loaded, list) else [loaded], 1):
        yield _document(record, f"{id_prefix}{number}", f"{path}, record {number}", text_keys, gold)


def _document(record: Any, default_id: str, place: str, text_keys: list[str], gold: bool) -> Document:
    if not isinstance(record, dict):
        raise HanmedError(f'{place}: expected an object such as {{"text": "..."}}.')
    keys = text_keys or [key for key in _TEXT_KEYS if key in record][:1]
    if not keys or any(key not in record for key in keys):
        raise HanmedError(f"{place}: no text among the keys {', '.join(record)}. Name it with --text-column.")
    parts = [record.pop(key) for key in keys]
    if not all(part is None or isinstance(part, str) for part in parts):
        raise HanmedError(f"{place}: {' and '.join(keys)} must be a string.")
    id = record.pop("id", None)
    document = Document("\n".join(filter(None, parts)), id=default_id if id is None else str(id))
    if gold:
        _read_labels(record, document, place)
    meta = record.pop("meta") if isinstance(record.get("meta"), dict) else {}
    # In a labelled record these keys are an earlier result. Elsewhere, "status" is the user's own.
    is_labelled = isinstance(record.get("entities", record.get("annotations")), list)
    is_result = is_labelled and "needs_review" in record
    for key, value in record.items():
        if key not in _RESULT_KEYS or not (is_result or (is_labelled and isinstance(value, list | dict))):
            meta[f"{key} (2)" if key in meta else key] = value
    document.meta = meta
    return document


def _stated_span(key: str, span: dict[str, Any]) -> StatedSpan:
    for list_key, start, end, label, quote in _SPAN_FORMS:
        if list_key == key and start in span:
            stated = StatedSpan(int(span[start]), int(span[end]), span[label], span.get(quote))
            is_whole = stated[:2] == (span[start], span[end])  # pandas writes 3 as 3.0
            if is_whole and isinstance(stated.label, str) and isinstance(stated.quote, str | None):
                return stated
    raise ValueError


def _read_labels(record: dict[str, Any], document: Document, place: str) -> None:
    if not any(key in record for key in ("entities", "annotations", "fields", "words")):
        raise HanmedError(f'{place}: no labels. A record with nothing to find needs "entities": [].')
    try:
        spans = [_stated_span(key, span) for key in ("entities", "annotations") for span in record.get(key, [])]
        fields = {label: list(values) for label, values in record.get("fields", {}).items()}
        if fields != record.get("fields", {}) or not all(isinstance(v, str) for f in fields.values() for v in f):
            raise ValueError
        document.words = [(int(start), int(end)) for start, end in record.get("words") or []] or None
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
        raise HanmedError(
            f"{place}: each entity needs a whole start and end and a label, and each field a list of strings."
        ) from None
    document.entities = checked_entities(document.text, spans, place)
    document.fields = fields or fields_of(document.entities)


def _spell_cell(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    return value.isoformat() if isinstance(value, date | time) else str(value)


def write(documents: Iterable[Document], stream: IO[bytes]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=_spell_cell, check_circular=False).encode
    for document in documents:
        line = encode(document.to_dict())
        # Many readers split lines at these too, and a lone surrogate has no UTF-8: escape them.
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        stream.write(line.encode("utf-8", "backslashreplace") + b"\n")
