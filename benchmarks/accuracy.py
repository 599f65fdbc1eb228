"""Scores the bundled models on the test files: python benchmarks/accuracy.py DATA"""

import sys
from pathlib import Path

import numpy as np

import hanmed
from hanmed import scoring
from hanmed.evaluation import Evaluation
from hanmed.formats.reading import Source

TESTS = [
    ("tcm", "tcm/test"),
    ("tcm", "tcm/headed-test.jsonl"),
    ("tumor", "tumor/test.xlsx"),
    ("tumor", "tumor/new-hospital.xlsx"),
]


def calibration_error(evaluation: Evaluation) -> float:
    """Expected calibration error over ten equal bins, of the items that the model gave."""
    measure, points = evaluation.measures[0], []
    for gold, predicted in zip(evaluation.gold, evaluation.predicted, strict=True):
        scores = {}
        for entity in sorted(predicted.entities, key=lambda entity: entity.score):
            alone = hanmed.Document(gold.text, entities=[entity], fields={entity.label: [entity.text]})
            scores |= dict.fromkeys(scoring.MEASURES[measure](alone), entity.score)
        right = scoring.MEASURES[measure](gold)
        points += [(score, item in right) for item, score in scores.items()]
    scores, hits = np.array(points).T
    return np.abs(np.bincount(np.minimum(10 * scores, 9).astype(int), scores - hits)).sum() / len(points)


def main(data: Path) -> None:
    print("| Model | Data | Records | Score | P | R | F1 | 95% interval | ECE | Unflagged | Their F1 |")
    print("|---" * 11 + "|")
    notes = []
    for name, path in TESTS:
        evaluation = Evaluation(hanmed.load(name), Source([data / path], labels="require"))
        measure, found = next(iter(evaluation.scores().items()))
        pairs = list(zip(evaluation.gold, evaluation.predicted, strict=True))
        unflagged = [pair for pair in pairs if not pair[1].needs_review]
        cells = [f"`{name}`", f"`{path}`", len(pairs), measure, *(f"{found[key]:.1f}" for key in ("p", "r", "f1"))]
        cells += ["{:.1f} to {:.1f}".format(*found["f1_interval"]), f"{calibration_error(evaluation):.3f}"]
        cells += [
            f"{len(unflagged) / len(pairs):.0%}",
            f"{scoring.score(*zip(*unflagged, strict=True), measure)['f1']:.1f}",
        ]
        print("| " + " | ".join(map(str, cells)) + " |")
        if name == "tumor":
            states = [predicted.status for gold, predicted in pairs if any(gold.fields.values())]
            notes.append(
                f"`{path}`: {states.count('none')} of the {len(states)} reports with a tumour have status `none`."
            )
    healthy = list(hanmed.load("tumor").pipe(Source([data / "tumor/no-tumor.jsonl"])))
    alarms = sum(bool(document.entities) or document.status != "none" for document in healthy)
    notes.append(
        f"`tumor/no-tumor.jsonl`: {alarms} of the {len(healthy)} reports get an entity, or a status other than `none`."
    )
    print("", *(f"- {note}" for note in notes), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
