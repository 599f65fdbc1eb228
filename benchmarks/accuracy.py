"""Scores the bundled models on the test files: python benchmarks/accuracy.py DATA"""

import sys
from pathlib import Path

import hanmed
from hanmed.evaluation import evaluate
from hanmed.formats.reading import Source

TESTS = [
    ("tcm", "tcm/test"),
    ("tcm", "tcm/headed-test.jsonl"),
    ("tumor", "tumor/test.xlsx"),
    ("tumor", "tumor/new-hospital.xlsx"),
]


def main(data: Path) -> None:
    print("| Model | Data | Records | Score | P | R | F1 |\n|---|---|---|---|---|---|---|")
    for name, path in TESTS:
        gold = list(Source([data / path], gold=True))
        measure, found = next(iter(evaluate(hanmed.load(name), gold).items()))
        figures = " | ".join(f"{found[key]:.1f}" for key in ("p", "r", "f1"))
        print(f"| `{name}` | `{path}` | {len(gold)} | {measure} | {figures} |")
    healthy = list(hanmed.load("tumor").pipe(Source([data / "tumor/no-tumor.jsonl"])))
    alarms = sum(bool(document.entities) for document in healthy)
    print(f"\n{alarms} of the {len(healthy)} reports in `tumor/no-tumor.jsonl` get a tumour.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
