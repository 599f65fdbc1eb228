"""Makes each epoch's documents from the labelled ones."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from random import Random
from typing import TypeVar

import numpy as np

from hanmed.core.document import Document
from hanmed.core.segments import Segment, document_of, segments_of, sentences_of
from hanmed.core.task import Task
from hanmed.core.view import HINT_STEP, UNKNOWN
from hanmed.training.examples import Example, Lesson
from hanmed.training.recipe import Augmentation

Window = TypeVar("Window", bound=Example | Lesson)


def shuffled(document: Document) -> Document:
    """The sentences in another order (Zhang et al., section 2.1), the same one every time."""
    sentences = sentences_of(segments_of(document))
    Random(ascii(document.text)).shuffle(sentences)
    return document_of(chain.from_iterable(sentences), document.partial)


class Augmenter:
    def __init__(
        self, documents: Sequence[Document], settings: Augmentation, task: Task, labels: Sequence[str]
    ) -> None:
        self._documents = [*documents, *(map(shuffled, documents) if settings.shuffle else ())]
        self._settings = settings
        self._task = task
        self._labels = labels
        self._lexicon = task.lexicon()
        self._sentences = [s for document in documents for s in sentences_of(segments_of(document))]
        self._invent = task.inventor(self._sentences) if settings.invented else None
        self._within = {own[:2]: own.within for own in chain.from_iterable(self._sentences) if own.within}
        texts: dict[str, set[str]] = {}
        for entity in chain.from_iterable(document.entities for document in documents):
            texts.setdefault(entity.label, set()).add(entity.text)
        self._texts = {label: sorted(distinct) for label, distinct in texts.items()}

    def epoch(self, random: Random) -> list[Document]:
        documents = [self._varied(document, random) for document in self._documents]
        if self._invent:
            count = round(self._settings.invented * len(self._documents))
            made = (self._invent(random) for _ in range(count))
            for document in made:  # a corpus may lack a label, and then the model has no tags for it
                document.entities = [entity for entity in document.entities if entity.label in self._labels]
                documents.append(document)
        return documents

    def scrambled(self, random: Random) -> list[Document]:
        """An epoch changed past the point where its labels hold, for a teacher to label afresh."""
        rate = self._settings.scramble
        texts = []
        for document in self.epoch(random):
            own = rate * 2 * random.random()
            sentences = [
                random.choice(self._sentences) if random.random() < own / 2 else sentence
                for sentence in sentences_of(segments_of(document))
            ]
            texts.append("".join(self._crossed(s, own, random) for s in chain.from_iterable(sentences)))
        return [Document(text) for text in texts]

    def _crossed(self, segment: Segment, rate: float, random: Random) -> str:
        """Sometimes another entity, a cross of two, or context with a stretch cut out."""
        text = segment.text
        if random.random() >= rate:
            return text
        at = random.randrange(len(text) + 1)
        if segment.label not in self._texts:
            return text[:at] + text[at + random.randint(0, 8) :]
        other = self._another(segment.label, random)
        if len(text) > 3 and len(other) > 3 and random.random() < 0.4:
            return text[:at] + other[at * len(other) // len(text) :]
        return other

    def _varied(self, document: Document, random: Random) -> Document:
        if self._settings.rewrite and random.random() < self._settings.rewrite:
            document = document_of(self._task.rewrite(segments_of(document), random), document.partial)
        if self._settings.swap:
            segments = (self._swapped(segment, random, document.partial) for segment in segments_of(document))
            document = document_of(segments, document.partial)
        return document

    def _swapped(self, segment: Segment, random: Random, partial: frozenset[str]) -> Segment:
        """Sometimes another entity of the same label, so that context has to carry the decision."""
        if segment.label in self._texts and random.random() < self._settings.swap:
            text = self._another(segment.label, random)
            within = self._within.get((text, segment.label), ())
            return Segment(text, segment.label, segment.optional, tuple(own for own in within if own[2] not in partial))
        return segment

    def _another(self, label: str, random: Random) -> str:
        listed = label in self._lexicon and random.random() < self._settings.lexicon
        return random.choice((self._lexicon if listed else self._texts)[label])


def with_dropout(windows: list[Window], rate: float, random: Random) -> list[Window]:
    """Hide some characters, which also teaches the network what to do with unknown ones."""
    if not rate:
        return windows
    draw = np.random.default_rng(random.getrandbits(63)).random
    return [
        replace(w, ids=np.where(draw(len(w.ids)) < rate, w.ids // HINT_STEP * HINT_STEP + UNKNOWN, w.ids))
        for w in windows
    ]
