"""Scores the bundled models on the test files: python benchmarks/accuracy.py DATA PLOT"""

import sys
from pathlib import Path

import numpy as np
from figures import calibration_plot
from tasks import TESTS

import hanmed
from hanmed.extraction.evaluation import Evaluation
from hanmed.formats.reading import Source
from hanmed.gold import scoring


def calibration_bins(evaluation: Evaluation) -> list[tuple[float, float, int]]:
    """The items that the model gave, in ten equal bins: their mean score, the share that is right, and their number."""
    measure, points = evaluation.measures[0], []
    for gold, predicted in zip(evaluation.gold, evaluation.predicted, strict=True):
        scores = {}
        scored = (entity for entity in predicted.entities if entity.label not in evaluation.left_out)
        for entity in sorted(scored, key=lambda entity: entity.score):
            alone = hanmed.Document(gold.text, entities=[entity], fields={entity.label: [entity.text]})
            scores |= dict.fromkeys(scoring.items_of(measure, evaluation.task)(alone), entity.score)
        right = scoring.items_of(measure, evaluation.task)(gold)
        points += [(score, item in right) for item, score in scores.items()]
    scores, hits = np.array(points).T
    bins = np.minimum(10 * scores, 9).astype(int)
    return [(scores[bins == n].mean(), hits[bins == n].mean(), (bins == n).sum()) for n in np.unique(bins)]


def main(data: Path, plot: Path) -> None:
    print("| Model | Data | Records | Score | P | R | F1 | 95% interval | ECE | Unflagged | Their F1 |")
    print("|---" * 11 + "|")
    notes, curves = [], {}
    for name, path in ((name, path) for name, paths in TESTS.items() for path in paths):
        evaluation = Evaluation(hanmed.load(name), Source([data / path], labels="require"))
        measure, found = next(iter(evaluation.scores().items()))
        curves[path] = bins = calibration_bins(evaluation)
        error = np.average([abs(score - share) for score, share, _ in bins], weights=[size for *_, size in bins])
        pairs = list(zip(evaluation.gold, evaluation.predicted, strict=True))
        unflagged = [pair for pair in pairs if not pair[1].needs_review]
        cells = [f"`{name}`", f"`{path}`", len(pairs), measure, *(f"{found[key]:.1f}" for key in ("p", "r", "f1"))]
        cells += ["{:.1f} to {:.1f}".format(*found["f1_interval"]), f"{error:.3f}"]
        cells += [
            f"{len(unflagged) / len(pairs):.0%}",
            f"{scoring.score(*zip(*unflagged, strict=True), measure, evaluation.task)['f1']:.1f}",
        ]
        print("| " + " | ".join(map(str, cells)) + " |")
        if name == "tumor":
            states = [predicted.status for gold, predicted in pairs if any(gold.fields.values())]
            notes.append(
                f"`{path}`: {states.count('none')} of the {len(states)} reports with a tumour have status `none`."
            )
    calibration_plot(curves, plot)
    healthy = list(hanmed.load("tumor").pipe(Source([data / "tumor/no-tumor.jsonl"])))
    alarms = sum(bool(document.entities) or document.status != "none" for document in healthy)
    notes.append(
        f"`tumor/no-tumor.jsonl`: {alarms} of the {len(healthy)} reports get an entity, or a status other than `none`."
    )
    print("", *(f"- {note}" for note in notes), sep="\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
