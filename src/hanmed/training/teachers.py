"""Distillation: what slow models believe about a text, as targets for a fast one."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np
import torch

from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.core.view import Ids, View, Vocabulary
from hanmed.extraction.model import Model, open_scorers
from hanmed.tagging.folder import Manifest
from hanmed.tagging.lattice import Lattice, Posterior, Scores
from hanmed.tagging.runtime import Scorer
from hanmed.tagging.tagger import read_windows
from hanmed.tagging.tags import OUTSIDE, legal_transitions, tag_count, tag_order
from hanmed.tagging.threads import map_in_order
from hanmed.tagging.windows import Window
from hanmed.training.devices import half_precision
from hanmed.training.examples import Lesson
from hanmed.training.stored import StoredModel

_CHUNK = 128  # documents
_CERTAIN = 15.0  # the lead of O where a teacher does not read

Reading = tuple[View, list[Window]]


def _read(documents: Sequence[Document], vocabulary: Vocabulary, manifest: Manifest) -> list[Reading]:
    return [read_windows(vocabulary.view(document.text), manifest) for document in documents]


def _windows(readings: Sequence[Reading]) -> list[Ids]:
    return [view.ids[window.start : window.end] for view, windows in readings for window in windows]


class _Teacher:
    """One model folder, with its tags in the student's order."""

    def __init__(self, stored: StoredModel, labels: Sequence[str], device: torch.device) -> None:
        own = stored.manifest.labels
        if set(own) != set(labels):
            raise HanmedError(
                f"--teacher {stored.name}: its labels ({', '.join(own)}) are not the data's ({', '.join(labels)})."
            )
        self.order = tag_order(own, labels)
        self.vocabulary = stored.vocabulary
        self.manifest = stored.manifest.with_overlap()
        self.reads = (
            str(self.vocabulary.to_dict()),
            self.manifest.windows,
            self.manifest.hints,
            str(self.manifest.guide and self.manifest.guide.tables),
        )
        self.scorers: Sequence[Scorer]
        if device.type == "cpu":
            self.scorers = open_scorers(stored.folder)
        else:
            self.scorers = [stored.network(member, stored.recipe).to(device) for member in self.manifest.members]


class Teachers:
    """Every member of every teacher as one CRF, whose scores are the mean of theirs."""

    def __init__(self, models: Sequence[StoredModel], labels: Sequence[str], device: torch.device) -> None:
        self._teachers = [_Teacher(model, labels, device) for model in models]
        self._device = device
        self._tags = tag_count(len(labels))
        if len({tuple(teacher.manifest.nested) for teacher in self._teachers}) > 1:
            raise HanmedError("--teacher: these models do not nest the same labels. Train them on the same data.")
        self._heads = self._teachers[0].manifest.heads
        self._members = sum(len(teacher.scorers) for teacher in self._teachers)
        self._transitions = {}
        for head in self._heads:
            each = [s.transitions[head][np.ix_(t.order, t.order)] for t in self._teachers for s in t.scorers]
            self._transitions[head] = np.where(legal_transitions(self._tags), np.mean(each, axis=0), -np.inf)

    def label(self, documents: Sequence[Document]) -> list[Document]:
        """With the first teacher's entities, which tell augmentation what it can exchange."""
        first = self._teachers[0]
        return list(
            Model(first.manifest, first.vocabulary, first.scorers, threads=torch.get_num_threads()).pipe(documents)
        )

    def lessons(self, documents: Sequence[Document], vocabulary: Vocabulary, student: Manifest) -> list[Lesson]:
        chunks = (documents[at : at + _CHUNK] for at in range(0, len(documents), _CHUNK))
        taught = map_in_order(partial(self._lessons, vocabulary, student), chunks, torch.get_num_threads())
        return list(chain.from_iterable(taught))

    def _lessons(self, vocabulary: Vocabulary, student: Manifest, documents: Sequence[Document]) -> list[Lesson]:
        readings = _read(documents, vocabulary, student)
        if not (windows := _windows(readings)):
            return []
        emissions = [
            scores[view.offsets[window.start : window.end]]
            for scores, (view, own) in zip(self._emissions(documents), readings, strict=True)
            for window in own
        ]
        lattice = Lattice(np.array([len(ids) for ids in windows]))
        lessons = [Lesson(ids, {}, {}) for ids in windows]
        for number, head in enumerate(self._heads):
            posterior = Posterior(lattice, np.concatenate(emissions)[:, number], self._transitions[head])
            marginals = np.split(posterior.marginals().astype(np.float16), lattice.firsts[1:])
            for lesson, own, counts in zip(lessons, marginals, posterior.transition_counts(), strict=True):
                lesson.marginals[head], lesson.counts[head] = own, counts.astype(np.float32)
        return lessons

    def _emissions(self, documents: Sequence[Document]) -> list[Scores]:
        """For each document, (characters, heads, tags) at the text's own offsets, where all models agree."""
        totals = [
            np.zeros((len(document.text), len(self._heads), self._tags), dtype=np.float32) for document in documents
        ]
        unread = [np.full(len(total), self._members) for total in totals]
        read: dict[object, list[Reading]] = {}
        half = half_precision(self._device)
        for teacher in self._teachers:
            if teacher.reads not in read:
                read[teacher.reads] = _read(documents, teacher.vocabulary, teacher.manifest)
            readings = read[teacher.reads]
            for scorer in teacher.scorers:
                with torch.autocast(self._device.type, half, enabled=half is not None):
                    found = iter(scorer.emissions(_windows(readings), self._heads))
                for total, missing, (view, windows) in zip(totals, unread, readings, strict=True):
                    for (start, _, first, last), heads in zip(windows, found, strict=False):
                        scores = np.stack(heads, axis=1)[first - start : last - start]
                        total[view.offsets[first:last]] += scores[:, :, teacher.order]
                    missing[view.offsets] -= 1
        for total, missing in zip(totals, unread, strict=True):
            total[:, :, OUTSIDE] += _CERTAIN * missing[:, None]
        return [total / self._members for total in totals]
