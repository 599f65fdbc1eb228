"""JSON and JSON Lines."""

import json
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Any

from hanmed import tasks
from hanmed.core.document import Document
from hanmed.core.errors import HanmedError, TextColumnError
from hanmed.core.task import WANT
from hanmed.formats.labelled import json_forms, label_studio
from hanmed.formats.labelled.json_forms import UnknownShapeError
from hanmed.formats.limits import MAX_NESTING
from hanmed.formats.order import Order
from hanmed.formats.request import Records, Request
from hanmed.formats.tables.cells import is_like_a_heading, is_medical
from hanmed.formats.tables.header import is_header
from hanmed.formats.text import UNDECODED, count_lines, read_lines, read_text
from hanmed.formats.values import encoded

_TEXT_KEYS = ("text", "originalText")
_SHAPE = '{"text": "胃窦腺癌", "entities": [{"start": 0, "end": 2, "label": "SITE"}]}'
_SHAPES_SAMPLED = 20  # records
_KEYS_SAMPLED = 200  # records


def is_lines(first_line: str, suffix: str) -> bool:
    """Whether a file is JSON Lines. Public data sets often name it .json or .txt."""
    first = first_line.strip()
    if suffix not in (".json", ".txt"):
        return not first.startswith("[")
    is_object = first.startswith("{") and first.endswith("}")
    return is_object and (suffix == ".json" or any(f'"{key}"' in first for key in _TEXT_KEYS))


def _load(source: str, request: Request, line: int) -> Any:
    try:
        return json.loads(source, parse_constant=lambda _: None)  # NaN could not be written back as JSON
    except json.JSONDecodeError as error:
        place = f"{request.path}, line {line + error.lineno - 1}"
        raise HanmedError(f"{place}: not valid JSON ({error.msg}: column {error.colno}).") from None
    except (RecursionError, ValueError):
        raise HanmedError(f"{request.path}, line {line}: JSON nested too deeply, or a number too long.") from None


def of_one_shape(found: Records, request: Request) -> Records:
    """A file none of whose first records is of a known shape gets one error, and not one for each."""
    first = list(islice(found, _SHAPES_SAMPLED))
    if len(first) > 1 and all(isinstance(own, UnknownShapeError) for own in first):
        raise HanmedError(f"{request.path}: its labels are in no form that hanmed reads. One that it does is {_SHAPE}")
    yield from chain(first, found)


def read_line_by_line(request: Request) -> Records:
    request.expect(count_lines(request.path))
    for number, line in enumerate(read_lines(request.path), 1):
        place = f"{request.path}, line {number}"
        try:
            if UNDECODED.search(line):
                raise HanmedError(f"{place}: damaged, or in another encoding than the start of the file.")
            if line := line.strip():
                yield document_of(_load(line, request, number), number, place, request)
        except HanmedError as error:
            yield error


def read_whole(request: Request) -> Records:
    """A list of records, or one."""
    loaded = _load(read_text(request.path), request, 1)
    records = loaded if isinstance(loaded, list) else [loaded]
    request.expect(len(records))
    yield from documents_of(records, request)


def documents_of(records: Iterable[Any], request: Request) -> Records:
    for number, record in enumerate(records, 1):
        try:
            yield document_of(record, number, f"{request.path}, record {number}", request)
        except HanmedError as error:
            yield error


def _is_too_deep(value: Any, depth: int = 0) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return depth > MAX_NESTING or any(_is_too_deep(child, depth + 1) for child in children)


def _take_results(record: dict[str, Any], document: Document) -> None:
    """Move an earlier result's reasons and values from the record to its document."""
    keys = {"review_reasons", *(field.key for task in tasks.every().values() for field in task.schema.values)}
    with suppress(TypeError, ValueError):  # a key of that name but not of our shape is the user's own
        earlier = Document("").with_result({key: record[key] for key in keys if record.get(key) is not None})
        document.review_reasons, document.values, document.labelled = earlier.review_reasons, earlier.values, False
        for key in keys:
            record.pop(key, None)


def document_of(record: Any, number: int, place: str, request: Request) -> Document:
    if not isinstance(record, dict):
        raise HanmedError(f'{place}: expected an object such as {{"text": "..."}}.')
    if label_studio.is_ours(record) or record.keys() >= {"needs_review", "fields", "entities"}:
        request.found_results()
    record = label_studio.flattened(record)
    keys = request.text_columns or [key for key in _TEXT_KEYS if key in record][:1]
    if not keys or any(key not in record for key in keys):
        names = [key for key in record if is_header(list(record)) or is_like_a_heading(key)]  # a key may be a patient
        among = f" among the keys {', '.join(names)}" if names else ""
        raise TextColumnError(f"{place}: no text{among}. Name it with --text-column.", names)
    parts = [record.pop(key) for key in dict.fromkeys(keys)]
    if not all(part is None or isinstance(part, str) for part in parts):
        raise HanmedError(f"{place}: {' and '.join(keys)} must be a string.")
    id = record.pop("id", None)
    document = Document("\n".join(filter(None, parts)), id=f"{request.id_prefix}{number}" if id is None else str(id))

    labels = json_forms.take_labels(record)
    if labels and request.labels != "ignore":
        json_forms.read_labels(labels, document, place)
        document.labelled = True
    elif request.labels == "require" and not isinstance(record.get(WANT), dict):
        raise UnknownShapeError(f'{place}: no labels. A record with nothing to find needs "entities": [].')
    if labels and isinstance(record.get("needs_review"), bool):  # an earlier result; elsewhere "status" is the user's
        document.needs_review, document.status = record.pop("needs_review"), record.pop("status", None)
        _take_results(record, document)
    document.meta = record.pop("meta") if isinstance(record.get("meta"), dict) else {}
    for key, value in record.items():
        document.meta[f"{key} (2)" if key in document.meta else key] = value
    if number <= _KEYS_SAMPLED and request.labels == "ignore":
        for key in (key for key, value in document.meta.items() if is_medical(value)):
            request.tell(f"{request.path}: the key {key} has text too, and is not read. To read it, use --text-column.")
    if _is_too_deep(document.meta):
        raise HanmedError(f"{place}: JSON nested too deeply: more than {MAX_NESTING} levels.")
    return document


def write(documents: Iterable[Document], stream: IO[bytes]) -> None:
    for document in documents:
        stream.write(encoded(document.to_dict()) + b"\n")


def write_file(documents: Iterable[Document], order: Order) -> None:
    with order.path.open("wb") as stream:
        write(documents, stream)
