"""Scores `role` and `negated` against model-labelled.tsv: python benchmarks/attributes.py DATA

The spans are the data's gold entities, so the figures are the rules' own and not the tagger's.
"""

import csv
import sys
from pathlib import Path

from hanmed import tasks
from hanmed.core.spans import Span
from hanmed.extraction.model import bundled_vocabulary
from hanmed.formats.reading import Source


def attributes_of(data: Path, path: str) -> dict[tuple[str, int], dict[str, object]]:
    vocabulary = bundled_vocabulary()
    found, task = {}, tasks.named(path.split("/")[0])
    for document in Source([data / path], labels="require"):
        view = vocabulary.view(document.text)
        entities = sorted(document.entities, key=lambda entity: entity.start)
        spans = [Span(*view.viewed(entity.start, entity.end), entity.label, 1.0) for entity in entities]
        for entity, own in zip(entities, task.describe(spans, task.read(view.text)).attributes, strict=True):
            found[document.id, entity.start] = own
    return found


def main(data: Path) -> None:
    with Path(__file__).with_name("model-labelled.tsv").open(encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))
    found = {path: attributes_of(data, path) for path in {row["data"] for row in rows}}
    print("| Attribute | Entities | With a value | P | R |\n|---|---|---|---|---|")
    for name in ("role", "negated"):
        pairs = [
            (row["value"], {True: "yes", False: "none", None: "none"}.get(given, given))
            for row in rows
            if row["attribute"] == name
            for given in [found[row["data"]][row["id"], int(row["start"])][name]]
        ]
        right = sum(wanted == given != "none" for wanted, given in pairs)
        wanted, given = (sum(pair[side] != "none" for pair in pairs) for side in (0, 1))
        print(f"| `{name}` | {len(pairs)} | {wanted} | {100 * right / given:.1f} | {100 * right / wanted:.1f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
