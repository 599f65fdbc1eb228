"""Writes a model card from what training measured."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from hanmed.tagging.folder import Manifest
from hanmed.training.recipe import Recipe


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |" for line in lines)


def _network(recipe: Recipe) -> str:
    encoder = recipe.encoder
    if encoder.kind == "characters":
        parts = [f"character embeddings{f' started from `{encoder.name}`' if encoder.name else ''}"]
    else:
        layers = f"the first {encoder.layers} layers of " if encoder.layers else ""
        parts = [f"{layers}`{encoder.name}`{', frozen' if encoder.frozen else ''}"]
    if recipe.lstm.layers:
        parts.append(f"{recipe.lstm.layers} BiLSTM of size {', '.join(map(str, recipe.lstm.sizes))}")
    parts.append("a CRF, trained jointly with word segmentation" if recipe.segmentation.joint else "a CRF")
    return "; ".join(parts)


def render(name: str, manifest: Manifest, recipe: Recipe, scores: dict[str, Any], notes: str) -> str:
    members = scores["members"]
    teachers = Counter(_network(Recipe.model_validate(teacher)) for teacher in scores["teachers"])
    sections = [
        f"# {name}",
        "A hanmed model. Its output is a reading aid that a person should check, not a diagnosis.",
        "\n".join(
            [
                f"- Labels: {', '.join(f'`{label}`' for label in manifest.labels)}",
                f"- Network: {_network(recipe)}. [recipe.json](recipe.json) has every setting.",
                f"- Members: {len(members)}, in {' and '.join(sorted({m['precision'] for m in members}))}",
                f"- Labelled records: {scores['records']['labelled']}",
                *(f"- Taught by {count} × {network}" for network, count in teachers.items()),
                *["- Continued from another model, whose card names the rest of its data"] * ("before" in scores),
            ]
        ),
    ]
    roles = {"validation": "which were held out, and set any thresholds", "test": "which training never used"}
    for split, role in roles.items():
        if split in scores:
            measure, overall = next(iter(scores[split].items()))
            figures = {**overall["labels"], "All": overall}
            rows = [(label, f["p"], f["r"], f["f1"], f["gold"]) for label, f in figures.items()]
            sections += [
                f"## {split.title()} scores",
                f"{measure.title()} scores on {scores['records'][split]} records, {role}.",
                markdown_table(["Label", "P", "R", "F1", "Gold"], rows),
            ]
    if "validation" not in scores:
        rows = [(number, m["fold"], m["lstm_size"], m["f1"]) for number, m in enumerate(members)]
        sections += ["## Members", markdown_table(["Member", "Fold", "BiLSTM size", "F1 on its fold"], rows)]
    return "\n\n".join(filter(None, [*sections, notes.strip()])) + "\n"
