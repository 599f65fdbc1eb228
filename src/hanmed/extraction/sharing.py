"""Shares a stream of documents among the cores: threads at first, and processes once the job has proved big."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

from hanmed.core.document import Document, Entity
from hanmed.core.reasons import Reason
from hanmed.extraction.workers import Workers, can_start
from hanmed.tagging.threads import map_in_order

Extract = Callable[[list[Document]], list[Document]]
_Sent = list[tuple[str, str | None, Reason | None]]  # all of its documents that extraction reads
_Packed = list[tuple[Any, ...]]

_CHUNK = 16_000  # characters: enough to share out fixed costs, and few enough to keep every core busy to the end
_RECORD = 30  # what a record costs beside its text, in characters
# A worker takes about as long to start as a core needs for 40,000 characters, and helps more the more cores there are.
_REPAID_AFTER = 1_200_000  # characters, divided by the cores


def _cost(documents: Iterable[Document]) -> int:
    return sum(len(document.text) + _RECORD for document in documents)


def _chunks(documents: Iterable[Document]) -> Iterator[list[Document]]:
    chunk, cost = [], 0
    for document in documents:
        chunk.append(document)
        if (cost := cost + len(document.text) + _RECORD) >= _CHUNK:
            yield chunk
            chunk, cost = [], 0
    if chunk:
        yield chunk


def _packed(document: Document) -> tuple[Any, ...]:
    """Tuples cross between processes several times as fast as objects do."""
    entities = [(e.start, e.end, e.label, e.text, e.score, e.attributes) for e in document.entities]
    own = document.fields, document.needs_review, document.status, document.words, document.review_reasons
    return entities, *own, document.values


def _unpacked(source: Document, packed: tuple[Any, ...]) -> Document:
    document = Document(source.text, source.id, source.meta, [Entity(*own) for own in packed[0]], *packed[1:])
    document.origin, document.gap = source.origin, source.gap
    return document


def _extract_sent(extract: Extract, sent: _Sent) -> _Packed:
    return list(map(_packed, extract([Document(text, id, gap=gap) for text, id, gap in sent])))


def _in_a_worker(make: Callable[[], Extract]) -> Callable[[_Sent], _Packed]:
    return partial(_extract_sent, make())


def shared(
    documents: Iterable[Document], extract: Extract, make: Callable[[], Extract] | None, cores: int
) -> Iterator[Document]:
    """The results, lazily and in order. `make` gives another process the same function, if that is possible."""
    chunks = _chunks(documents)
    if cores == 1 or not (make and can_start()):
        yield from (document for found in map_in_order(extract, chunks, cores) for document in found)
        return
    with closing(Workers(partial(_in_a_worker, make))) as workers:

        def until_workers_are_ready() -> Iterator[list[Document]]:
            before = 0
            for chunk in chunks:
                yield chunk
                if before <= _REPAID_AFTER // cores < (before := before + _cost(chunk)):
                    workers.start(cores - 1)  # this process is the other
                if workers.is_ready:
                    return

        for found in map_in_order(extract, until_workers_are_ready(), cores):
            yield from found
        sent = ((chunk, [(own.text, own.id, own.gap) for own in chunk]) for chunk in chunks)
        for sources, packed in workers.map(sent, partial(_extract_sent, extract)):
            yield from map(_unpacked, sources, packed)
