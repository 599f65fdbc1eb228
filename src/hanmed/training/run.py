"""A training run: from a recipe and labelled documents to a model folder."""

import json
import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import torch

from hanmed.atomic import claimed, refuse_read_only, staged
from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.extraction.evaluation import evaluate, headline_f1
from hanmed.extraction.model import Model, load, open_scorers
from hanmed.tagging import folder as layout
from hanmed.tagging.folder import Manifest, Member, ModelFolder, Voting, write_json, write_manifest
from hanmed.tagging.runtime import Scorer
from hanmed.training import card, plots
from hanmed.training.checkpoint import fingerprint, open_checkpoint
from hanmed.training.data import Data
from hanmed.training.export import export
from hanmed.training.fitting import Fitting
from hanmed.training.network import Network
from hanmed.training.plan import Plan
from hanmed.training.recipe import Recipe
from hanmed.training.reporting import Reporter
from hanmed.training.syllabus import Syllabus
from hanmed.training.teachers import Teachers
from hanmed.training.tuning import tuned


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
    refuse_read_only(output)
    with claimed(output):
        return _Run(recipe, data, device, reporter).write(output, notes)


class _Run:
    def __init__(self, recipe: Recipe, data: Data, device: torch.device, reporter: Reporter) -> None:
        self.plan = Plan(recipe, data, reporter)
        self.recipe, self.data, self.device, self.reporter = self.plan.recipe, data, device, reporter
        self.teachers = Teachers(data.teachers, self.plan.manifest.labels, device) if data.teachers else None

    def write(self, output: Path, notes: str) -> dict[str, Any]:
        plan = self.plan
        work = open_checkpoint(output, fingerprint([self.recipe], self.data.seen, self.data.models))
        extra = self._pseudo_labelled(work / "teacher")
        results = []
        for number, (fold, build) in enumerate(plan.members):
            if len(plan.members) > 1:
                self.reporter.say(f"Member {number + 1} of {len(plan.members)}: fold {fold + 1}")
            results.append(self._member(work / str(number), fold, build, extra))
        # A continued member keeps its fold, by which the votes are counted.
        folds = [member.fold for member in plan.manifest.members] or [result["fold"] for result in results]
        members = [Member(folder=f"members/{n}", fold=folds[n], f1=result["f1"]) for n, result in enumerate(results)]

        with staged(output) as draft:
            manifest = replace(plan.manifest, members=members)
            self._assemble(draft, manifest, [work / str(number) for number in range(len(members))])
            scores: dict[str, Any] = {"records": {"labelled": len(plan.documents), "pseudo_labelled": len(extra)}}
            # Folds leave no record that the whole ensemble has not seen, unless --dev gives some.
            validation = plan.dev or (plan.validation(0) if self.recipe.folds == 1 else [])
            if validation and self.recipe.tune:
                manifest = tuned(manifest, plan.vocabulary, open_scorers(ModelFolder(draft)), validation)
                write_manifest(draft, manifest)
            for split, gold in {"validation": validation, "test": self.data.test}.items():
                if gold:
                    scores["records"][split] = len(gold)
                    scores[split] = evaluate(load(draft), gold)
                    if self.data.base:
                        scores.setdefault("before", {})[split] = evaluate(load(self.data.base.folder.path), gold)
            scores["members"] = results
            scores["teachers"] = [teacher.recipe.model_dump(mode="json") for teacher in self.data.teachers]
            write_json(draft / layout.SCORES, scores)
            write_json(draft / layout.RECIPE, self.recipe.model_dump(mode="json"))
            if plan.encoder_config:
                (draft / layout.ENCODER_CONFIG).write_bytes(plan.encoder_config)
            plots.learning_curves([result["curve"] for result in results], draft / layout.CURVE)
            text = card.render(output.resolve().name, manifest, self.recipe, scores, notes)
            (draft / layout.CARD).write_text(text, "utf-8", newline="\n")
        shutil.rmtree(work)
        return scores

    def _assemble(self, folder: Path, manifest: Manifest, trained: list[Path]) -> None:
        """The part of a model folder that extraction reads."""
        for member, source in zip(manifest.members, trained, strict=True):
            shutil.copytree(source / "export", folder / member.folder, dirs_exist_ok=True)
        write_json(folder / layout.VOCABULARY, self.plan.vocabulary.to_dict(), indent=None)
        write_manifest(folder, manifest)

    def _pseudo_labelled(self, work: Path) -> list[Document]:
        """The unlabelled records with the entities of a teacher or a first model (Zhang et al., section 2.1)."""
        if not (self.data.unlabelled and self.recipe.augmentation.pseudo_labels):
            return []
        if self.teachers:
            return self.teachers.label(self.data.unlabelled)
        self.reporter.say("Training a first model to label the unlabelled records")
        self._member(work, *self.plan.members[0], [])
        members = [Member(folder="members/0", fold=0, f1=None)]
        self._assemble(work / "model", replace(self.plan.manifest, members=members, voting=Voting()), [work])
        return list(load(work / "model", threads=torch.get_num_threads()).pipe(self.data.unlabelled))

    def _member(self, work: Path, fold: int, build: Callable[[], Network], extra: list[Document]) -> dict[str, Any]:
        """Train and export one network, unless an earlier attempt finished it."""
        plan, done = self.plan, work / "result.json"
        if not done.exists():
            seed = f"{self.recipe.seed} {work.name}"
            torch.manual_seed(Random(seed).getrandbits(63))
            network = build().to(self.device)
            syllabus = Syllabus(
                self.recipe,
                plan.vocabulary,
                plan.manifest,
                gold=plan.training(fold),
                words=plan.word_corpus,
                unlabelled=extra,
                teachers=self.teachers,
                reporter=self.reporter,
            )
            validate = partial(self._f1, plan.validation(fold))
            fitting = Fitting(network, self.recipe, seed=seed, checkpoint=work / "state.pt")
            curve = fitting.run(syllabus.epoch, partial(validate, network), self.reporter)
            longest = plan.manifest.windows.size
            result = export(network, work / "export", validate, characters=len(plan.vocabulary), longest=longest)
            if result["precision"] != "int8":
                self.reporter.say(
                    f"Kept float32: int8 scored {result['int8_f1']} against {result['float32_f1']} on validation."
                )
            with staged(done) as draft:
                write_json(draft, {"fold": fold, "lstm_size": network.lstm_size, **result, "curve": curve})
            (work / "state.pt").unlink(missing_ok=True)
        return dict(json.loads(done.read_bytes()))

    def _f1(self, gold: list[Document], scorer: Scorer) -> float:
        """One member's own score, through the code that extraction runs."""
        threads = 1 if isinstance(scorer, Network) else torch.get_num_threads()
        model = Model(replace(self.plan.manifest, voting=Voting()), self.plan.vocabulary, [scorer], threads=threads)
        return headline_f1(model, gold)
