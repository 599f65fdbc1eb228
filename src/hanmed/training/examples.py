"""Documents to training examples: a window, and the tags that it may have."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import rjieba
from numpy.typing import NDArray

from hanmed.core.alignment import OPTIONAL
from hanmed.core.document import Document
from hanmed.core.view import Ids, View, Vocabulary
from hanmed.formats.values import encodable
from hanmed.gold.layers import layers_of
from hanmed.tagging.folder import Manifest
from hanmed.tagging.lattice import Scores
from hanmed.tagging.runtime import ENTITIES, OUTER, WORDS
from hanmed.tagging.tagger import read_windows
from hanmed.tagging.tags import OUTSIDE, span_tags

ANY = -1


@dataclass(frozen=True, slots=True)
class Example:
    ids: Ids
    tags: dict[str, Ids]  # for each head; ANY where the gold does not say
    optional: NDArray[np.bool_]
    open_labels: dict[str, list[int]]  # for each head, the labels that the gold may have left out

    def allowed(self, head: str, tag_count: int) -> NDArray[np.bool_]:
        """(characters, tags)."""
        tags = self.tags[head][:, None]
        allowed: NDArray[np.bool_] = (tags == np.arange(tag_count)) | (tags == ANY)
        if head != WORDS:
            allowed[:, OUTSIDE] |= self.optional
        for label in self.open_labels.get(head, ()):
            allowed[:, span_tags(label, 3) + span_tags(label, 1)] |= tags == OUTSIDE
        return allowed


@dataclass(frozen=True, slots=True)
class Lesson:
    """A window with a teacher's expected tags, (characters, tags), and transitions, (from, to), for each head."""

    ids: Ids
    marginals: dict[str, Scores]
    counts: dict[str, Scores]


def _window_tags(spans: Sequence[tuple[int, int, int]], start: int, end: int) -> Ids:
    tags = np.full(end - start, OUTSIDE)
    for first, last, label in spans:
        if start <= first and last <= end:
            tags[first - start : last - start] = span_tags(label, last - first)
        elif first < end and start < last:  # cut by the window's edge
            tags[max(first - start, 0) : last - start] = ANY
    return tags


def cut_words(text: str) -> list[str]:
    return list(rjieba.cut(encodable(text)))


def _word_spans(document: Document, view: View, entities: list[tuple[int, int, int]]) -> list[tuple[int, int, int]]:
    """Gold words if the document has them, else a segmenter's. An entity's edges are word edges."""
    if document.words:
        edges = {edge for word in document.words for edge in view.viewed(*word)}
    else:
        edges = set(np.cumsum([len(word) for word in cut_words(view.text)]).tolist())
    edges.update((0, len(view)), *(entity[:2] for entity in entities))
    return [(start, end, 0) for start, end in pairwise(sorted(edges))]


def examples_of(document: Document, vocabulary: Vocabulary, manifest: Manifest) -> Iterator[Example]:
    """A document with words and no fields is from a segmentation corpus: its entities are unknown."""
    view, windows = read_windows(vocabulary.view(document.text), manifest)
    optional = np.zeros(len(view), dtype=bool)
    spans: dict[str, list[tuple[int, int, int]]] = {}
    for head, layer in zip(manifest.heads, layers_of(document.entities, manifest.nested), strict=False):
        spans[head] = []
        for entity in layer:
            start, end = view.viewed(entity.start, entity.end)
            if start < end:
                spans[head].append((start, end, manifest.labels.index(entity.label)))
                optional[start:end] = entity.attributes.get(OPTIONAL, False)
    open_labels: dict[str, list[int]] = {head: [] for head in manifest.heads}
    for number, label in enumerate(manifest.labels):
        if label in document.partial:
            open_labels[OUTER if label in manifest.nested else ENTITIES].append(number)
    if manifest.words:
        spans[WORDS] = _word_spans(document, view, spans[ENTITIES])
    for start, end, _, _ in windows:
        tags = {head: _window_tags(gold, start, end) for head, gold in spans.items()}
        if document.words and not document.fields:
            for head in manifest.heads:
                tags[head][:] = ANY
        yield Example(view.ids[start:end], tags, optional[start:end], open_labels)
