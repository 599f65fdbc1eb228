"""What 50 reviewed records gain at a new hospital, with throwaway models: python benchmarks/continuing.py DATA"""

import sys
import tempfile
from pathlib import Path

from command import python

import hanmed
from hanmed.extraction.evaluation import headline_f1
from hanmed.formats import records
from hanmed.formats.reading import Source


def main(data: Path, scratch: Path) -> None:
    hospital, usual = (
        list(Source([data / f"tumor/{name}.xlsx"], labels="require")) for name in ("new-hospital", "test")
    )
    print("| Reviewed | The other 100: before, after | `tumor/test.xlsx`: before, after | Processor seconds |")
    print("|---" * 4 + "|")
    for third in range(3):
        with (reviewed := scratch / "reviewed.jsonl").open("wb") as stream:
            records.write(hospital[third::3], stream)
        run = python(
            "-m", "hanmed", "train", "tumor", reviewed, "--from", "tumor", "-o", scratch / f"{third}", "--threads", 1
        )
        others = [document for number, document in enumerate(hospital) if number % 3 != third]
        models = hanmed.load("tumor"), hanmed.load(scratch / f"{third}")
        cells = [", ".join(f"{headline_f1(model, gold):.1f}" for model in models) for gold in (others, usual)]
        print(f"| Every third, from record {third + 1} | {' | '.join(cells)} | {run.processor_seconds:.0f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
