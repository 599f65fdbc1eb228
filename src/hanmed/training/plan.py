"""Settles what a run will train. All that can be wrong with its recipe, encoder or data fails here."""

import copy
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from hanmed import tasks
from hanmed.core.document import Document, labels_in
from hanmed.core.errors import HanmedError
from hanmed.core.task import Task
from hanmed.formats import reading
from hanmed.gold.layers import layers_of, outer_labels
from hanmed.gold.splits import held_out
from hanmed.tagging.folder import ENCODER_CONFIG, Manifest, Member
from hanmed.training.corpus import task_of, with_offsets
from hanmed.training.data import Data
from hanmed.training.encoders import CharacterEncoder, Encoder, TransformerEncoder
from hanmed.training.examples import examples_of
from hanmed.training.narrowing import narrow
from hanmed.training.network import Network
from hanmed.training.pretrained import Pretrained
from hanmed.training.recipe import Recipe
from hanmed.training.reporting import Reporter
from hanmed.training.stored import StoredModel
from hanmed.training.vocabulary import build_vocabulary

_SAMPLE_CHARACTERS = 100_000  # on which `narrow` watches the units


class Plan:
    manifest: Manifest
    members: list[tuple[int, Callable[[], Network]]]  # each one's fold, and what builds it
    encoder_config = b""

    def __init__(self, recipe: Recipe, data: Data, reporter: Reporter) -> None:
        self.recipe = recipe = data.base.shaping(recipe) if data.base else recipe
        task = data.base.manifest.task if data.base else task_of(data.train, tasks.named(recipe.task))
        if task.name != recipe.task:
            reporter.say(f"These are not the {recipe.task} labels, so none of that task's rules will apply.")
        self._gold = task.with_own_labels(data.train)
        self.dev = task.with_own_labels(data.dev)
        self.word_corpus = self._read_word_corpus()
        if data.base:
            self._continue(data.base)
        else:
            self._start(task, data)
        self.documents = with_offsets(self._gold, self.vocabulary, task, recipe.rules, reporter)
        self._nest(data, reporter)
        if self.dev and recipe.folds == 1:
            self._held: list[set[int]] = [set()]
        else:
            self._held = held_out(self.documents, folds=recipe.folds, share=recipe.validation)

    def training(self, fold: int) -> list[Document]:
        return [document for number, document in enumerate(self.documents) if number not in self._held[fold]]

    def validation(self, fold: int) -> list[Document]:
        return [self._gold[number] for number in sorted(self._held[fold])] or self.dev

    def _nest(self, data: Data, reporter: Reporter) -> None:
        """A second head, if the gold has entities within others."""
        nested = (
            data.teachers[0].manifest.nested if data.teachers else self.manifest.nested or outer_labels(self.documents)
        )
        self.manifest = replace(self.manifest, nested=nested)
        if lost := sum(len(d.entities) - sum(map(len, layers_of(d.entities, nested))) for d in self.documents):
            reporter.say(f"{lost} entities overlap others too deeply. They are scored, but cannot be learnt.")

    def _read_word_corpus(self) -> list[Document]:
        path = self.recipe.segmentation.corpus
        if not (path and self.recipe.segmentation.joint):
            return []
        documents = [Document(d.text, words=d.words) for d in reading.Source([Path(path)], labels="require") if d.words]
        if not documents:
            raise HanmedError(f"{path}: no word boundaries. Expected a character and B, M, E or S on each line.")
        return documents

    def _continue(self, base: StoredModel) -> None:
        self.vocabulary, self.manifest = base.vocabulary, base.manifest
        task, new = base.manifest.task, labels_in(self._gold) - set(base.manifest.labels)
        if unknown := sorted(new - set(task.schema.labels)):
            raise HanmedError(
                f"--from {base.name}: it has no label {unknown[0]}. Its labels are {', '.join(base.manifest.labels)}; "
                "for others, train without --from."
            )
        if new:  # its guide may hide their sentences, and its starting weights know nothing of them
            labels = [label for label in task.schema.labels if label in new or label in base.manifest.labels]
            self.manifest = replace(self.manifest, labels=labels, guide=self.manifest.guide and task.new_guide())
            self.recipe = self.recipe.model_copy(update={"blend": 0.0})
        if size := self.recipe.narrow:
            if not self.recipe.lstm.layers or size >= min(self.recipe.lstm.sizes):
                raise HanmedError(f"narrow={size}: {base.name} has no wider LSTM. Choose a smaller size, or 0.")
            lstm = self.recipe.lstm.model_copy(update={"sizes": [size]})
            self.recipe = self.recipe.model_copy(update={"lstm": lstm, "blend": 0.0})
        self.members = [(0, partial(self._continued, base, member)) for member in base.manifest.members]
        if self.recipe.encoder.kind == "transformer":
            with base.folder.reading(ENCODER_CONFIG):
                self.encoder_config = (base.folder.path / ENCODER_CONFIG).read_bytes()

    def _continued(self, base: StoredModel, member: Member) -> Network:
        network = base.network(member, self.recipe, self.manifest)
        if not self.recipe.narrow:
            return network
        documents = self.training(0)
        sample = documents[:: -(-sum(len(document.text) for document in documents) // _SAMPLE_CHARACTERS)]
        windows = [example.ids for own in sample for example in examples_of(own, self.vocabulary, self.manifest)]
        return narrow(
            network, Network(network.encoder, self.recipe, self.manifest, lstm_size=self.recipe.narrow), windows
        )

    def _start(self, task: Task, data: Data) -> None:
        recipe = self.recipe
        if recipe.narrow:
            raise HanmedError("narrow needs a model to narrow. Give --from, or set lstm.sizes instead.")
        self._pretrained = pretrained = Pretrained(recipe.encoder) if recipe.encoder.name else None
        texts = [document.text for document in (*self._gold, *data.unlabelled, *self.word_corpus)]
        self.vocabulary = build_vocabulary(
            [*texts, pretrained.characters if pretrained else "", task.extra_characters()]
        )
        guide = task.new_guide() if recipe.hints or recipe.windows.focus_above is not None else None
        windows = recipe.windows if guide else replace(recipe.windows, focus_above=None)
        if pretrained and recipe.encoder.kind == "transformer":
            size = min(windows.size, pretrained.longest_window)
            windows = replace(windows, size=size, overlap=min(windows.overlap, size // 4))
            self.encoder_config = pretrained.model.config.to_json_string().encode()
        labels = labels_in(self._gold)
        if data.teachers and labels <= set(data.teachers[0].manifest.labels):  # a small gold may lack some
            labels = set(data.teachers[0].manifest.labels)
        self.manifest = Manifest(
            task=task,
            labels=[label for label in task.schema.labels or sorted(labels) if label in labels],
            windows=windows,
            voting=recipe.voting,
            rules=[rule for rule in recipe.rules if rule in task.rules],
            hints=recipe.hints and bool(guide),
            guide=guide,
            words=recipe.segmentation.joint,
        )
        self.members = [(fold, partial(self._network, n)) for fold in range(recipe.folds) for n in recipe.lstm.sizes]

    def _network(self, size: int) -> Network:
        settings = self.recipe.encoder
        encoder: Encoder
        if settings.kind == "characters":
            encoder = CharacterEncoder(self.vocabulary, settings.size, self._pretrained)
        else:
            encoder = self._transformer if settings.frozen else copy.deepcopy(self._transformer)
        return Network(encoder, self.recipe, self.manifest, lstm_size=size)

    @cached_property
    def _transformer(self) -> TransformerEncoder:
        assert self._pretrained
        tokens = self._pretrained.token_ids(self.vocabulary)
        return TransformerEncoder(self._pretrained.model, tokens, frozen=self.recipe.encoder.frozen)
