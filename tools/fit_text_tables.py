"""Makes the two tables in hanmed/core from training text: python tools/fit_text_tables.py DATA

common.txt has the characters that are common in medical text. breaks.bin has a logistic regression that tells the
end of a clause from any other place between two characters. It learns from the clauses that punctuation marks.
tumor/train.xlsx is left out, because the benchmark wraps it.
"""

import re
import sys
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
from opencc import OpenCC

from hanmed.core import breaks, legibility
from hanmed.extraction.model import bundled_vocabulary
from hanmed.formats.reading import Source

RECORDS = [
    *("tumor/unlabelled.jsonl", "tumor/new-hospital.xlsx", "tumor/liver-train.jsonl", "tumor/diagnoses-train.jsonl"),
    *("clinical/train-part1.txt", "clinical/train-part2.txt", "clinical/findings-train.jsonl", "cmeee/train.jsonl"),
    *("tcm/train", "tcm/unlabelled.jsonl", "tcm/general-unlabelled.jsonl"),
]
TERMS = {"words/thuocl-medical.txt": 0, "codes/icd10-national-2.0.tsv": 1, "codes/morphology-v601.tsv": 1}
PLACE = re.compile("(?<=[^。;,!? ])[。;,!? ]*(?=[^。;,!? ])")
LEAST_COUNT = 3
EPOCHS, RATE, BATCH = 3, 0.25, 4096


def write_common(texts: list[str]) -> None:
    counts = Counter(re.findall("[\u4e00-\u9fff]", "".join(texts)))
    common = [character for character, count in counts.items() if count >= LEAST_COUNT]
    # A small model's vocabulary does not fold every traditional form.
    characters = "".join(sorted({*common, *OpenCC("s2t").convert("\n".join(common)).split()}))
    lines = (characters[at : at + 60] + "\n" for at in range(0, len(characters), 60))
    legibility.COMMON.write_text("".join(lines), "utf-8", newline="\n")


def places(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The features of each place, and whether a clause ends there. A place that repeats counts a few times at most."""
    seen: Counter[tuple[str, str, bool]] = Counter()
    for text in texts:
        for place in PLACE.finditer(text):
            start, end = place.span()
            seen[text[max(start - breaks.CONTEXT, 0) : start], text[end : end + breaks.CONTEXT], start < end] += 1
    rows = [place for place, count in seen.items() for _ in range(min(count, 2))]
    Random(0).shuffle(rows)
    return np.array([breaks.features(before, after) for before, after, _ in rows]), np.array([row[2] for row in rows])


def fitted(features: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """By AdaGrad."""
    weights, squares = np.zeros(breaks.WEIGHT_COUNT), np.full(breaks.WEIGHT_COUNT, 0.05)
    for at in [*range(0, len(ends), BATCH)] * EPOCHS:
        own = features[at : at + BATCH]
        errors = 1 / (1 + np.exp(-weights[own].sum(axis=1))) - ends[at : at + BATCH]
        gradient = np.bincount(own.ravel(), np.repeat(errors, own.shape[1]), breaks.WEIGHT_COUNT)
        squares += gradient**2
        weights -= RATE * gradient / np.sqrt(squares)
    return weights


def main(data: Path) -> None:
    fold = bundled_vocabulary().fold
    texts = [fold(re.sub(r"<[^>]*>", " ", document.text)) for document in Source(data / name for name in RECORDS)]
    terms = [
        fold(line.split("\t")[column])
        for name, column in TERMS.items()
        for line in (data / name).read_text("utf-8").splitlines()
    ]
    herbs = (data / "words/herbs.tsv").read_text("utf-8")
    write_common([*texts, *terms, herbs])
    # Terms in pairs are lists without punctuation, as diagnoses are.
    Random(0).shuffle(terms)
    weights = fitted(*places([*texts, *map(",".join, zip(terms[::2], terms[1::2], strict=False))]))
    breaks.WEIGHTS.write_bytes(np.clip(np.round(weights * breaks.PARTS_OF_A_NAT), -127, 127).astype(np.int8).tobytes())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
