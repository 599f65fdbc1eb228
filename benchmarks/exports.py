"""How many records keep their values when an export disfigures them: python benchmarks/exports.py DATA"""

import sys
from pathlib import Path

import hanmed
from hanmed.formats.reading import Source
from hanmed.gold.scoring import values

FILES = {"tumor": "tumor/train.xlsx", "tcm": "tcm/headed-train.json", "clinical": "clinical/train-part1.txt"}


def wrapped(text: str, width: int, mark: str = "\n") -> str:
    return mark.join(text[at : at + width] for at in range(0, len(text), width))


EXPORTS = {
    "Wrapped at 40 characters": lambda text: wrapped(text, 40),
    "Wrapped at 25, with `<br>`": lambda text: wrapped(text, 25, "<br>"),
    "One break in the middle": lambda text: wrapped(text, len(text) // 2 + 1),
    "A space after each character": " ".join,
    "HTML spans and references": lambda text: f"<p><b>{wrapped(text, 7, '</b><b>').replace('×', '&times;')}</b></p>",
}


def main(data: Path) -> None:
    kept = {export: [] for export in EXPORTS}
    for name, file in FILES.items():
        model = hanmed.load(name)
        texts = [document.text for document in Source([data / file]) if not set("<&") & set(document.text)]
        clean = list(map(values, model.pipe(texts)))
        for export, disfigured in EXPORTS.items():
            same = [a == b for a, b in zip(clean, map(values, model.pipe(map(disfigured, texts))), strict=True)]
            kept[export].append(f"{100 * sum(same) / len(same):.1f}%")
    print(f"| Export | {' | '.join(f'`{name}`' for name in FILES)} |\n|---|---|---|---|")
    for export, shares in kept.items():
        print(f"| {export} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
