"""A training run: from a recipe and labelled documents to a model folder."""

import copy
import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from random import Random
from typing import Any

import torch

from hanmed.atomic import staged
from hanmed.document import Document
from hanmed.errors import HanmedError
from hanmed.evaluation import evaluate, headline_f1
from hanmed.extraction import folder as layout
from hanmed.extraction.folder import Manifest, Member, ModelFolder, Voting, write_json, write_manifest
from hanmed.extraction.model import Model, load, open_scorers
from hanmed.extraction.runtime import Scorer
from hanmed.formats import reading
from hanmed.gold.splits import held_out
from hanmed.labels import chinese_names, labels_in, with_task_labels
from hanmed.training import card, plots
from hanmed.training.augmentation import Augmenter, extra_characters
from hanmed.training.checkpoint import fingerprint, open_checkpoint
from hanmed.training.corpus import task_of, with_offsets
from hanmed.training.encoders import CharacterEncoder, Encoder, TransformerEncoder
from hanmed.training.examples import Example, examples_of
from hanmed.training.export import export
from hanmed.training.fitting import Fitting
from hanmed.training.network import Network
from hanmed.training.pretrained import Pretrained
from hanmed.training.recipe import Recipe
from hanmed.training.reporting import Reporter
from hanmed.training.tuning import tuned
from hanmed.training.vocabulary import build_vocabulary


@dataclass
class Data:
    train: Sequence[Document]
    dev: Sequence[Document] = ()
    test: Sequence[Document] = ()
    unlabelled: Sequence[Document] = ()

    def __post_init__(self) -> None:
        # A held-out record must not come back in through pseudo-labelling.
        labelled = {document.text for document in (*self.train, *self.dev, *self.test)}
        self.unlabelled = [document for document in self.unlabelled if document.text not in labelled]

    @property
    def seen(self) -> list[Sequence[Document]]:
        """All that can shape the model."""
        return [self.train, self.dev, self.unlabelled]


def train(
    recipe: Recipe,
    data: Data,
    output: Path,
    *,
    device: torch.device,
    reporter: Reporter,
    notes: str = "",
    overwrite: bool = False,
) -> dict[str, Any]:
    """Write the model folder, and return its scores. The same call resumes an interrupted run."""
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        if not (output / layout.MANIFEST).is_file():
            raise HanmedError(f"{output}: exists and is not a model folder. Choose another place with -o.")
        if not overwrite:
            raise HanmedError(f"{output}: already holds a model. Choose another place, or pass --overwrite.")
    return _Run(recipe, data, device, reporter).write(output, notes)


class _Run:
    """Everything that can be wrong with the recipe, the encoder or the data fails in the constructor."""

    def __init__(self, recipe: Recipe, data: Data, device: torch.device, reporter: Reporter) -> None:
        self.recipe, self.data, self.device, self.reporter = recipe, data, device, reporter
        task = task_of(data.train, recipe.task)
        if task != recipe.task:
            reporter.say(f"These are not the {recipe.task} labels, so none of that task's rules will apply.")
        documents = with_task_labels(data.train, task)
        self.dev = with_task_labels(data.dev, task)
        self.word_corpus = self._read_word_corpus()

        self.pretrained = Pretrained(recipe.encoder) if recipe.encoder.name else None
        texts = [document.text for document in (*documents, *data.unlabelled, *self.word_corpus)]
        texts += [self.pretrained.characters if self.pretrained else "", extra_characters(task)]
        self.vocabulary = build_vocabulary(texts)
        self.documents = with_offsets(documents, self.vocabulary, task, recipe.rules, reporter)
        if self.dev and recipe.folds == 1:
            self.held: list[set[int]] = [set()]
        else:
            self.held = held_out(self.documents, folds=recipe.folds, share=recipe.validation)

        windows = recipe.windows if task == "tumor" else replace(recipe.windows, focus_above=None)
        if self.pretrained and recipe.encoder.kind == "transformer":
            size = min(windows.size, self.pretrained.longest_window)
            windows = replace(windows, size=size, overlap=min(windows.overlap, size // 4))
        labels = labels_in(self.documents)
        self.manifest = Manifest(
            task=task,
            labels=[label for label in chinese_names(task) or sorted(labels) if label in labels],
            windows=windows,
            voting=recipe.voting,
            rules=recipe.rules if task == "tumor" else [],
            hints=recipe.hints and task == "tumor",
            words=recipe.segmentation.joint,
        )
        self._frozen: TransformerEncoder | None = None

    def _read_word_corpus(self) -> list[Document]:
        path = self.recipe.segmentation.corpus
        if not (path and self.recipe.segmentation.joint):
            return []
        documents = [Document(d.text, words=d.words) for d in reading.Source([Path(path)], labels="require") if d.words]
        if not documents:
            raise HanmedError(f"{path}: no word boundaries. Expected a character and B, M, E or S on each line.")
        return documents

    def write(self, output: Path, notes: str) -> dict[str, Any]:
        work = open_checkpoint(output, fingerprint([self.recipe], self.data.seen))
        wanted = self.recipe.augmentation.pseudo_labels
        extra = self._pseudo_labelled(work / "teacher") if self.data.unlabelled and wanted else []
        plan = list(product(range(self.recipe.folds), self.recipe.lstm.sizes))
        results, members = [], []
        for number, (fold, size) in enumerate(plan):
            if len(plan) > 1:
                self.reporter.say(f"Member {number + 1} of {len(plan)}: fold {fold + 1}, BiLSTM size {size}")
            results.append(self._member(work / str(number), fold, size, extra))
            members.append(Member(folder=f"members/{number}", fold=fold, f1=results[-1]["f1"]))

        with staged(output) as draft:
            manifest = replace(self.manifest, members=members)
            self._assemble(draft, manifest, [work / str(number) for number in range(len(plan))])
            scores: dict[str, Any] = {"records": {"labelled": len(self.documents), "pseudo_labelled": len(extra)}}
            # Folds leave no record that the whole ensemble has not seen, unless --dev gives some.
            if validation := self.dev or (self._validation(0) if self.recipe.folds == 1 else []):
                if self.recipe.tune:
                    manifest = tuned(manifest, self.vocabulary, open_scorers(ModelFolder(draft)), validation)
                    write_manifest(draft, manifest)
                scores["records"]["validation"] = len(validation)
                scores["validation"] = evaluate(load(draft), validation)
            if self.data.test:
                scores["records"]["test"] = len(self.data.test)
                scores["test"] = evaluate(load(draft), self.data.test)
            scores["members"] = results
            write_json(draft / layout.SCORES, scores)
            write_json(draft / layout.RECIPE, self.recipe.model_dump(mode="json"))
            if self.pretrained and self.recipe.encoder.kind == "transformer":
                self.pretrained.model.config.to_json_file(draft / layout.ENCODER_CONFIG)
            plots.learning_curves([result["curve"] for result in results], draft / layout.CURVE)
            text = card.render(output.resolve().name, manifest, self.recipe, scores, notes)
            (draft / layout.CARD).write_text(text, "utf-8", newline="\n")
        shutil.rmtree(work)
        return scores

    def _assemble(self, folder: Path, manifest: Manifest, trained: list[Path]) -> None:
        """The part of a model folder that extraction reads."""
        for member, source in zip(manifest.members, trained, strict=True):
            shutil.copytree(source / "export", folder / member.folder, dirs_exist_ok=True)
        write_json(folder / layout.VOCABULARY, self.vocabulary.to_dict(), indent=None)
        write_manifest(folder, manifest)

    def _pseudo_labelled(self, work: Path) -> list[Document]:
        """The unlabelled records with the entities of a first model (Zhang et al., section 2.1)."""
        self.reporter.say("Training a first model to label the unlabelled records")
        self._member(work, 0, self.recipe.lstm.sizes[0], [])
        members = [Member(folder="members/0", fold=0, f1=None)]
        self._assemble(work / "model", replace(self.manifest, members=members, voting=Voting()), [work])
        return list(load(work / "model", threads=torch.get_num_threads()).pipe(self.data.unlabelled))

    def _validation(self, fold: int) -> list[Document]:
        numbers = sorted(self.held[fold])
        return with_task_labels([self.data.train[n] for n in numbers], self.manifest.task) or self.dev

    def _encoder(self) -> Encoder:
        settings = self.recipe.encoder
        if settings.kind == "characters":
            return CharacterEncoder(self.vocabulary, settings.size, self.pretrained)
        assert self.pretrained
        if not settings.frozen:
            return TransformerEncoder(self.vocabulary, copy.deepcopy(self.pretrained), frozen=False)
        self._frozen = self._frozen or TransformerEncoder(self.vocabulary, self.pretrained, frozen=True)
        return self._frozen

    def _member(self, work: Path, fold: int, size: int, extra: list[Document]) -> dict[str, Any]:
        """Train and export one network, unless an earlier attempt finished it."""
        done = work / "result.json"
        if not done.exists():
            seed = f"{self.recipe.seed} {work.name}"
            torch.manual_seed(Random(seed).getrandbits(63))
            network = Network(self._encoder(), self.recipe, labels=len(self.manifest.labels), lstm_size=size)
            documents = [d for number, d in enumerate(self.documents) if number not in self.held[fold]] + extra
            augmenter = Augmenter(documents, self.recipe.augmentation, self.vocabulary, self.manifest.task)
            validate = partial(self._f1, self._validation(fold))
            fitting = Fitting(network.to(self.device), self.recipe, seed=seed, checkpoint=work / "state.pt")
            curve = fitting.run(partial(self._epoch, augmenter), partial(validate, network), self.reporter)
            longest = self.manifest.windows.size
            result = export(network, work / "export", validate, characters=len(self.vocabulary), longest=longest)
            if result["precision"] != "int8":
                self.reporter.say(
                    f"Kept float32: int8 scored {result['int8_f1']} against {result['float32_f1']} on validation."
                )
            with staged(done) as draft:
                write_json(draft, {"fold": fold, "lstm_size": size, **result, "curve": curve})
            (work / "state.pt").unlink()
        return dict(json.loads(done.read_bytes()))

    def _epoch(self, augmenter: Augmenter, random: Random) -> list[Example]:
        # Training reads all of a long record, even where inference will read only its head and tail.
        manifest = replace(self.manifest, windows=replace(self.manifest.windows, mode="overlap"))
        documents = augmenter.epoch(random) + self.word_corpus
        examples = [e for document in documents for e in examples_of(document, self.vocabulary, manifest)]
        return augmenter.with_dropout(examples, random)

    def _f1(self, gold: list[Document], scorer: Scorer) -> float:
        """One member's own score, through the code that extraction runs."""
        threads = 1 if isinstance(scorer, Network) else torch.get_num_threads()
        model = Model(replace(self.manifest, voting=Voting()), self.vocabulary, [scorer], threads=threads)
        return headline_f1(model, gold)
