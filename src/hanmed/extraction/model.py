"""A loaded model: call it on a text, or pipe many through it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from hanmed import tasks
from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.core.task import PLAIN, Task
from hanmed.core.view import Vocabulary
from hanmed.extraction.decision import decide
from hanmed.extraction.sharing import Extract, shared
from hanmed.extraction.terms import Terms, TermsSource
from hanmed.tagging.folder import (
    GRAPH,
    MANIFEST,
    NETWORK,
    TRANSITIONS,
    VOCABULARY,
    WEIGHTS,
    Manifest,
    ModelFolder,
    bundled_names,
)
from hanmed.tagging.runtime import ENTITIES, OnnxScorer, Scorer
from hanmed.tagging.tagger import Tagger
from hanmed.tagging.tags import tag_count
from hanmed.tagging.threads import available_cores
from hanmed.version import __version__

_LONG = 40_000  # characters


class Model:
    """Made by `hanmed.load`. One model can serve many threads."""

    def __init__(
        self,
        manifest: Manifest,
        vocabulary: Vocabulary,
        scorers: Sequence[Scorer],
        *,
        threads: int,
        terms: TermsSource | None = None,
        terms_label: str | None = None,
        folder: ModelFolder | None = None,
        device: str = "cpu",
    ) -> None:
        self.manifest = manifest
        self.threads = threads
        self.folder, self.device = folder, device
        self.terms = None if terms is None else Terms(terms, manifest, vocabulary, terms_label)
        # The same for models that give the same results.
        self.identity = (
            f"{__version__} {device} {folder and folder.checksums} {manifest} {self.terms and self.terms.identity}"
        )
        self._tagger = Tagger(manifest, vocabulary, scorers)

    @property
    def labels(self) -> list[str]:
        return list(self.manifest.labels)

    @property
    def task(self) -> Task:
        return self.manifest.task

    def __call__(self, text: str | Document, *, words: bool = False) -> Document:
        """The document with its entities and fields, and with `words` if a joint model is asked."""
        self._check(words=words)
        return self._extract([_as_document(text)], words=words)[0]

    def pipe(self, texts: Iterable[str | Document], *, words: bool = False) -> Iterator[Document]:
        """A document for each text: lazy, parallel and in order. Documents keep their id and meta."""
        if isinstance(texts, str):
            raise TypeError("pipe takes many texts. For one, call the model: model(text).")
        self._check(words=words)
        make = None
        # Another process knows no task that was registered in this one, and would need a GPU's memory over again.
        if self.folder and self.device == "cpu" and self.task in (PLAIN, *tasks.bundled()):
            make = partial(
                _loaded_again, self.folder.path, self.terms.table if self.terms else None, self.identity, words
            )
        return shared(map(_as_document, texts), partial(self._extract, words=words), make, self.threads)

    def _check(self, *, words: bool) -> None:
        if words and not self.manifest.words:
            raise HanmedError("This model has no segmentation head. Train one with a [segmentation] recipe.")

    def _extract(self, documents: list[Document], *, words: bool) -> list[Document]:
        is_long = len(documents[-1].text) > _LONG  # so its windows are worth sharing out
        found = self._tagger.propose(documents, threads=self.threads if is_long else 1, words=words, skips=not words)
        return [decide(proposals, self.manifest, terms=self.terms, words=words) for proposals in found]


def _loaded_again(folder: Path, terms: TermsSource | None, identity: str, words: bool) -> Extract:
    model = load(folder, terms=terms, threads=1)
    if model.identity != identity:
        raise HanmedError(f"{folder}: it has changed since it was loaded.")
    return partial(model._extract, words=words)


def _as_document(text: str | Document) -> Document:
    if isinstance(text, Document):
        return text
    if not isinstance(text, str):
        raise TypeError(f"A text must be a str or a Document, not {type(text).__name__}.")
    return Document(text)


def open_vocabulary(folder: ModelFolder) -> Vocabulary:
    return Vocabulary(**json.loads(folder.read(VOCABULARY)))


def bundled_vocabulary() -> Vocabulary:
    """For folding text where no model is at hand. Each bundled one knows every common character."""
    return open_vocabulary(ModelFolder(bundled_names()[-1]))


def open_scorers(folder: ModelFolder, device: str = "cpu") -> list[OnnxScorer]:
    scorers = []
    for member in folder.manifest.members:
        stored = json.loads(folder.read(f"{member.folder}/{TRANSITIONS}"))
        transitions = {head: np.array(matrix, dtype=np.float32) for head, matrix in stored.items()}
        with folder.reading(MANIFEST):
            if len(transitions[ENTITIES]) != tag_count(len(folder.manifest.labels)):
                raise ValueError
        network: bytes | Path = folder.read(f"{member.folder}/{NETWORK}")
        # CUDA has no kernels for most of an int8 network, so it runs the float one if the folder has it.
        if device != "cpu" and f"{member.folder}/{GRAPH}" in folder.checksums:
            for name in (GRAPH, WEIGHTS):
                folder.read(f"{member.folder}/{name}")  # for its checksum
            network = folder.path / member.folder / GRAPH
        scorers.append(OnnxScorer(network, dict(transitions), device=device))
    return scorers


def load(
    model: str | Path,
    *,
    terms: TermsSource | None = None,
    terms_label: str | None = None,
    threads: int | None = None,
    device: str = "cpu",
) -> Model:
    """Load a bundled model by name, or a model folder. By default `pipe` uses every core.

    `terms` is a TOML file, or a dict of the same shape, of terms to add, block and rename; or a list of
    terms as CSV, Excel or plain text, with `terms_label` as the label of those that have none.
    `device` is cpu, cuda or cuda:N.
    """
    if threads is not None and threads < 1:
        raise ValueError(f"threads must be at least 1, not {threads}.")
    folder = ModelFolder(model)
    threads = threads or available_cores()
    return Model(
        folder.manifest,
        open_vocabulary(folder),
        open_scorers(folder, device),
        threads=threads,
        terms=terms,
        terms_label=terms_label,
        folder=folder,
        device=device,
    )
