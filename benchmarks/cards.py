"""Scores the tumour model's report cards: python benchmarks/cards.py DATA LABELS PLOT

LABELS is the folder that tools/join_labels.py wrote.
"""

import sys
from dataclasses import replace
from pathlib import Path

from figures import flag_plot

import hanmed
from hanmed.formats.reading import Source

TESTS = [
    *("tumor/diagnoses-test.jsonl", "tumor/diagnoses-test-no-tumor.jsonl", "codes/icd10-names.jsonl"),
    *("tumor/notes-test.jsonl", "tumor/liver-test.jsonl", "tumor/imaging-test.jsonl"),
]
MARGINS = (0, 0.1, 0.2, 0.3, 0.4, 0.5)


def scores(model: hanmed.Model, path: Path) -> dict[str, float]:
    gold = list(Source([path], labels="require"))
    return model.task.score_values(gold, list(model.pipe(gold)))


def with_margin(margin: float) -> hanmed.Model:
    model = hanmed.load("tumor")
    model.manifest = replace(model.manifest, thresholds=replace(model.manifest.thresholds, review_margin=margin))
    return model


def main(data: Path, labels: Path, plot: Path) -> None:
    model = hanmed.load("tumor")
    for path in [*(data / name for name in TESTS), labels / "tumor-held-out.jsonl"]:
        print(f"- `{path.name}`:", ", ".join(f"{name} {figure}" for name, figure in scores(model, path).items()))
    healthy = list(model.pipe(Source([data / "tumor/no-tumor.jsonl"])))
    print(f"- `no-tumor.jsonl`: {sum(d.status == 'none' and not d.needs_review for d in healthy)} of {len(healthy)}")
    curves = {}
    for name in ("tumor/imaging-test.jsonl", "tumor/notes-test.jsonl"):
        found = [scores(with_margin(margin), data / name) for margin in MARGINS]
        curves[name] = [(100, found[0]["right"]), *((own["unflagged"], own["unflagged_right"]) for own in found)]
    flag_plot(curves, plot)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]))
