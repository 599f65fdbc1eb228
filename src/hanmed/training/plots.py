"""Learning curves, as SVG."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator


def save(figure: Figure, path: Path) -> None:
    # Text stays text, and the same figures give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "hanmed"}):
        figure.savefig(path, metadata={"Date": None})


def learning_curves(curves: Sequence[Sequence[dict[str, float]]], path: Path) -> None:
    figure = Figure(figsize=(8, 3), layout="constrained")
    for column, (key, title) in enumerate({"loss": "Training loss", "score": "Validation F1"}.items(), 1):
        axes = figure.add_subplot(1, 2, column, xlabel="Epoch", title=title)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        for curve in curves:
            axes.plot([point["epoch"] for point in curve], [point[key] for point in curve], marker=".")
    save(figure, path)
