"""The plots of docs/benchmarks.md."""

from pathlib import Path

from matplotlib.figure import Figure

from hanmed.training.plots import save

COLOURS = {"hanmed": "#0f766e", "spaCy": "#8a6d1d", "CRFsuite": "#9a3b5c", "BERT-base": "#5a6c73"}


def _panels(count: int, **options: bool) -> tuple[Figure, list]:
    figure = Figure(figsize=(10, 3.2 if count <= 3 else 2.5), layout="constrained")
    panels = list(figure.subplots(1, count, **options))
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e8edee")
        axes.set_axisbelow(True)
    return figure, panels


def speed_plot(points: dict[str, dict[str, tuple[float, float]]], path: Path) -> None:
    """For each task, each system's characters a second and F1."""
    figure, panels = _panels(len(points), sharex=True)
    for axes, (task, systems) in zip(panels, points.items(), strict=True):
        for system, point in systems.items():
            axes.scatter(*point, s=60, color=COLOURS[system])
            axes.annotate(system, point, xytext=(0, 8), textcoords="offset points", ha="center")
        axes.set(title=task, xscale="log", xlabel="Characters a second", ylabel="F1")
        axes.margins(0.22)
    save(figure, path)


def calibration_plot(curves: dict[str, list[tuple[float, float, int]]], path: Path) -> None:
    """For each test set, each bin's mean score, share of right items, and size."""
    figure, panels = _panels(len(curves), sharey=True)
    for axes, (name, bins) in zip(panels, curves.items(), strict=True):
        scores, shares, sizes = zip(*bins, strict=True)
        axes.plot([0.3, 1], [0.3, 1], color="#9aa9ae", linestyle="--", linewidth=1)
        axes.scatter(scores, shares, s=[8 + 300 * size / sum(sizes) for size in sizes], color=COLOURS["hanmed"])
        axes.set(xlabel="Score", xlim=(0.25, 1.05), ylim=(0, 1.08))
        axes.set_title(name, fontsize=9)
    panels[0].set_ylabel("Share that is right")
    save(figure, path)


def flag_plot(curves: dict[str, list[tuple[float, float]]], path: Path) -> None:
    """For each test set, the share of records that is unflagged and the share of those that is right."""
    figure, panels = _panels(len(curves), sharey=True)
    for axes, (name, points) in zip(panels, curves.items(), strict=True):
        axes.plot(*zip(*points, strict=True), marker="o", color=COLOURS["hanmed"])
        axes.set(title=name, xlabel="Unflagged, %")
    panels[0].set_ylabel("Of those, wholly right, %")
    save(figure, path)
