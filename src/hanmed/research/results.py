"""A study's results as a table, a plot and JSON."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from matplotlib.figure import Figure

from hanmed.atomic import staged
from hanmed.research.study import Variant
from hanmed.tagging.folder import write_json
from hanmed.training import plots
from hanmed.training.card import markdown_table

Scores = dict[str, Any]
Results = Sequence[tuple[Variant, list[Scores]]]


def _mean(runs: Sequence[Scores], key: str = "f1") -> float:
    return fmean(run[key] for run in runs)


def _spread(runs: Sequence[Scores]) -> float:
    return stdev(run["f1"] for run in runs) if len(runs) > 1 else 0.0


def _cells(runs: Sequence[Scores]) -> list[str]:
    if not runs:
        return ["", "", "not run"]
    spread = f" ± {_spread(runs):.2f}" if len(runs) > 1 else ""
    return [f"{_mean(runs, 'p'):.2f}", f"{_mean(runs, 'r'):.2f}", f"{_mean(runs):.2f}{spread}"]


def _markdown(title: str, split: str, results: Results) -> str:
    measure = next((runs[0]["measure"] for _, runs in results if runs), "")
    rows = [[v.name, len(runs), *_cells(runs), v.published or ""] for v, runs in results]
    sections = [
        f"# {title}",
        f"{measure.title()} scores on the {split} records: the mean over seeds ± its standard deviation.",
        markdown_table(["Variant", "Seeds", "P", "R", "F1", "Published F1"], rows),
        "![F1 of each variant](results.svg)",
    ]
    for variant, runs in results:
        if labels := sorted({label for run in runs for label in run["labels"]}):
            rows = [[name, *_cells([r["labels"][name] for r in runs if name in r["labels"]])] for name in labels]
            sections += [f"## {variant.name}", markdown_table(["Label", "P", "R", "F1"], rows)]
    return "\n\n".join(sections) + "\n"


def _plot(title: str, results: Results) -> Figure:
    """A line for each row if the grid sweeps one number, and otherwise a dot for each variant."""
    finished = [(variant, runs) for variant, runs in results if runs]
    swept = list(results[0][0].point)
    figure = Figure(figsize=(7, max(3.2, 1.2 + 0.3 * len(finished))), layout="constrained")
    axes = figure.add_subplot(title=title)
    axes.grid(alpha=0.3)
    if len(swept) == 1 and all(type(variant.point[swept[0]]) in (int, float) for variant, _ in results):
        axes.set(xlabel=swept[0], ylabel="F1")
        for row in dict.fromkeys(variant.row for variant, _ in finished):
            points = sorted((v.point[swept[0]], _mean(r), _spread(r)) for v, r in finished if v.row == row)
            axes.errorbar(*zip(*points, strict=True), marker="o", capsize=3, label=row)
    else:
        axes.set(xlabel="F1", yticks=range(len(finished)), yticklabels=[v.name for v, _ in finished])
        axes.invert_yaxis()
        means, spreads = [_mean(runs) for _, runs in finished], [_spread(runs) for _, runs in finished]
        axes.errorbar(means, range(len(finished)), xerr=spreads, fmt="o", capsize=3, label="measured")
        if published := [(v.published, at) for at, (v, _) in enumerate(finished) if v.published]:
            axes.plot(*zip(*published, strict=True), "x", label="published")
    axes.legend()
    return figure


def write(folder: Path, title: str, split: str, results: Results) -> str:
    markdown = _markdown(title, split, results)
    with staged(folder / "results.md") as draft:
        draft.write_text(markdown, "utf-8")
    with staged(folder / "results.json") as draft:
        write_json(draft, [{"name": v.name, "published": v.published, "runs": runs} for v, runs in results])
    with staged(folder / "results.svg") as draft:
        plots.save(_plot(title, results), draft)
    return markdown
