"""Makes each epoch's documents from the labelled ones."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from random import Random

import numpy as np

from hanmed.document import Document
from hanmed.extraction.view import HINT_STEP, UNKNOWN, Vocabulary
from hanmed.training.examples import Example
from hanmed.training.recipe import Augmentation
from hanmed.training.segments import Segment, document_of, segments_of, sentences_of
from hanmed.training.tumor import invented, rewriting


def extra_characters(task: str | None) -> str:
    """Characters that a model of this task must know, whether or not its records have them."""
    return invented.characters() if task == "tumor" else ""


def shuffled(document: Document) -> Document:
    """The sentences in another order (Zhang et al., section 2.1), the same one every time."""
    sentences = sentences_of(segments_of(document))
    Random(ascii(document.text)).shuffle(sentences)
    return document_of(chain.from_iterable(sentences))


class Augmenter:
    def __init__(
        self, documents: Sequence[Document], settings: Augmentation, vocabulary: Vocabulary, task: str | None
    ) -> None:
        self._documents = [*documents, *(map(shuffled, documents) if settings.shuffle else ())]
        self._settings = settings
        self._vocabulary = vocabulary
        self._tumor = task == "tumor"
        sentences = (s for document in documents for s in sentences_of(segments_of(document)))
        self._background = list(filter(invented.is_background, sentences)) if settings.invented else []
        texts: dict[str, set[str]] = {}
        for entity in chain.from_iterable(document.entities for document in documents):
            texts.setdefault(entity.label, set()).add(entity.text)
        self._texts = {label: sorted(distinct) for label, distinct in texts.items()}

    def epoch(self, random: Random) -> list[Document]:
        documents = [self._varied(document, random) for document in self._documents]
        if self._tumor:
            count = round(self._settings.invented * len(self._documents))
            made = (invented.report(random, self._background) for _ in range(count))
            # A corpus may lack a field, and then the model has no tags for it.
            documents += [document_of(s if s.label in self._texts else Segment(s.text) for s in m) for m in made]
        return documents

    def _varied(self, document: Document, random: Random) -> Document:
        if self._tumor and random.random() < self._settings.rewrite:
            document = document_of(rewriting.rewrite(segments_of(document), random))
        if self._settings.swap:
            document = document_of(self._swapped(segment, random) for segment in segments_of(document))
        return document

    def _swapped(self, segment: Segment, random: Random) -> Segment:
        """Sometimes another entity of the same label, so that context has to carry the decision."""
        if segment.label and random.random() < self._settings.swap:
            return segment._replace(text=random.choice(self._texts[segment.label]))
        return segment

    def with_dropout(self, examples: list[Example], random: Random) -> list[Example]:
        """Hide some characters, which also teaches the network what to do with unknown ones."""
        if not (rate := self._settings.character_dropout):
            return examples
        draw = np.random.default_rng(random.getrandbits(63)).random
        return [
            replace(e, ids=np.where(draw(len(e.ids)) < rate, e.ids // HINT_STEP * HINT_STEP + UNKNOWN, e.ids))
            for e in examples
        ]
