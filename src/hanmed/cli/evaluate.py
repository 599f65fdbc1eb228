"""hanmed evaluate."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hanmed import evaluation, load
from hanmed.cli.options import ModelName, TextColumns, Threads
from hanmed.formats import reading


def evaluate(
    model: ModelName,
    gold: Annotated[list[Path], Argument(help="Labelled files or folders.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of tables.")] = False,
    text_columns: TextColumns = None,
    threads: Threads = None,
) -> None:
    """Score a model on labelled records: precision, recall and F1, overall and for each label."""
    documents = reading.Source(gold, text_columns=text_columns or [], gold=True)
    scores = evaluation.evaluate(load(model, threads=threads), documents)
    if as_json:
        print(json.dumps(scores))
    else:
        print_scores(scores)


def print_scores(scores: dict[str, Any], title: str = "") -> None:
    from rich.console import Console
    from rich.table import Column, Table

    for measure, overall in scores.items():
        numbers = (Column(heading, justify="right") for heading in ("P", "R", "F1", "Gold", "Predicted"))
        table = Table("Label", *numbers, title=title + measure)
        for label, figures in [*overall["labels"].items(), ("All", overall)]:
            if figures is overall:
                table.add_section()
            percentages = (f"{figures[key]:.2f}" for key in ("p", "r", "f1"))
            table.add_row(label, *percentages, str(figures["gold"]), str(figures["predicted"]))
        Console(markup=False).print(table)
