"""Runs a study: trains what is not finished, and scores every variant."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from hanmed.atomic import staged
from hanmed.core.errors import HanmedError
from hanmed.extraction.decision import decide
from hanmed.extraction.model import open_scorers, open_vocabulary
from hanmed.gold import scoring
from hanmed.research import results
from hanmed.research.study import Variant
from hanmed.tagging.folder import SCORES, ModelFolder, Voting, write_json
from hanmed.tagging.tagger import Proposals, Tagger
from hanmed.training.checkpoint import fingerprint
from hanmed.training.data import Data
from hanmed.training.pretrained import Pretrained
from hanmed.training.recipe import Recipe
from hanmed.training.reporting import Reporter
from hanmed.training.run import train


class Comparison:
    def __init__(self, data: Data, output: Path, *, device: torch.device, reporter: Reporter) -> None:
        self._data, self._output, self._device, self._reporter = data, output, device, reporter
        self._gold = data.test or data.dev
        self._proposals: dict[tuple[Path, str], list[Proposals]] = {}

    def run(self, title: str, variants: Sequence[Variant], only: Sequence[str] = ()) -> str:
        """Write the results after every run, and return their Markdown.

        With `only`, only the variants whose names start with one of those strings are trained.
        """
        wanted = [v for v in variants if not only or v.name.startswith(tuple(only))]
        if not wanted:
            raise HanmedError(f"--only matches none of: {'; '.join(variant.name for variant in variants)}.")
        pending = [(v, recipe) for v in wanted for recipe in v.recipes if not self._score_path(recipe).exists()]
        if not self._gold and any(recipe.folds > 1 for _, recipe in pending):
            raise HanmedError("An ensemble has seen every training record. Give --test or --dev to score it on.")
        for encoder in {recipe.encoder for _, recipe in pending if recipe.encoder.name}:
            Pretrained(encoder)  # fail now, not hours into the study
        for number, (variant, recipe) in enumerate(pending, 1):
            self._reporter.say(f"Run {number} of {len(pending)}: {variant.name}, seed {recipe.seed}")
            scores = self._score(recipe)
            with staged(self._score_path(recipe)) as draft:
                write_json(draft, scores)
            self._write(title, variants)
        return self._write(title, variants)

    def _write(self, title: str, variants: Sequence[Variant]) -> str:
        paths = [[self._score_path(recipe) for recipe in variant.recipes] for variant in variants]
        finished = [[json.loads(path.read_bytes()) for path in own if path.exists()] for own in paths]
        split = "test" if self._data.test else "validation"
        return results.write(self._output, title, split, list(zip(variants, finished, strict=True)))

    def _score_path(self, recipe: Recipe) -> Path:
        return self._output / "scores" / f"{fingerprint([recipe], [*self._data.seen, self._data.test])}.json"

    def _score(self, recipe: Recipe) -> dict[str, Any]:
        # Rules, votes and windows act after training, so variants that differ only there share a model.
        shared = self._gold and not recipe.tune
        # The exception is most_exact, which also changes how values are aligned.
        neutral = {
            "rules": [rule for rule in recipe.rules if rule == "most_exact"],
            "voting": Voting(),
            "windows": replace(recipe.windows, mode="overlap"),
        }
        trained = recipe.model_copy(update=neutral) if shared else recipe
        folder = self._output / "models" / fingerprint([trained], self._data.seen)
        if not folder.exists():
            train(trained, replace(self._data, test=()), folder, device=self._device, reporter=self._reporter)
        if self._gold:
            measure, scores = self._evaluate(folder, recipe)
        else:
            measure, scores = next(iter(json.loads((folder / SCORES).read_bytes())["validation"].items()))
        return {"seed": recipe.seed, "model": f"models/{folder.name}", "measure": measure, **scores}

    def _evaluate(self, path: Path, recipe: Recipe) -> tuple[str, dict[str, Any]]:
        folder = ModelFolder(path)
        windows = replace(folder.manifest.windows, mode=recipe.windows.mode)
        manifest = replace(
            folder.manifest,
            rules=[rule for rule in recipe.rules if rule in folder.manifest.task.rules],
            voting=recipe.voting,
            windows=windows,
        )
        gold = manifest.task.with_own_labels(self._gold)
        if (key := (path, windows.mode)) not in self._proposals:
            tagger = Tagger(manifest, open_vocabulary(folder), open_scorers(folder))
            self._proposals[key] = list(tagger.propose(gold, threads=torch.get_num_threads(), words=False))
        measure = scoring.measures_for(gold, manifest.task)[0]
        return measure, scoring.score(
            gold, [decide(found, manifest) for found in self._proposals[key]], measure, manifest.task
        )
