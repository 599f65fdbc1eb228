"""hanmed evaluate."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hanmed import load
from hanmed.cli.options import ExtractionDevice, ModelName, TermsFile, TermsLabel, TextColumns, Threads
from hanmed.core.task import WANT
from hanmed.extraction.evaluation import Evaluation
from hanmed.formats import reading
from hanmed.formats.writing import Output


def evaluate(
    model: ModelName,
    gold: Annotated[list[Path], Argument(help="Labelled files or folders.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of tables.")] = False,
    errors: Annotated[Path | None, Option(help="List each disagreement in this .xlsx, .csv or .jsonl file.")] = None,
    text_columns: TextColumns = None,
    terms: TermsFile = None,
    terms_label: TermsLabel = None,
    threads: Threads = None,
    device: ExtractionDevice = "cpu",
) -> None:
    """Score a model on labelled records: precision, recall and F1, overall and for each label."""
    documents = reading.Source(gold, text_columns=text_columns or [], labels="require")
    target = Output(errors, documents.paths) if errors else None
    evaluation = Evaluation(
        load(model, terms=terms, terms_label=terms_label, threads=threads, device=device), documents
    )
    scores = evaluation.scores()
    if evaluation.left_out:
        print(f"Not scored, since the gold never uses them: {', '.join(evaluation.left_out)}.", file=sys.stderr)
    if target:
        target.write(evaluation.errors(), [], of_results=False)
    if as_json:
        print(json.dumps(scores))
    else:
        print_scores(scores)


def print_scores(scores: dict[str, Any], title: str = "") -> None:
    from rich.console import Console
    from rich.table import Column, Table

    for measure, overall in scores.items():
        if measure == WANT:
            table = Table("Value", Column("%", justify="right"), caption="F1 of each value, and shares of records")
            for name, figure in overall.items():
                table.add_row(name, f"{figure:.1f}")
            Console(markup=False).print(table)
            continue
        numbers = (Column(heading, justify="right") for heading in ("P", "R", "F1", "Gold", "Predicted"))
        interval = "95% interval of F1: {:.1f} to {:.1f}".format(*overall["f1_interval"])
        table = Table("Label", *numbers, title=title + measure, caption=interval)
        for label, figures in [*overall["labels"].items(), ("All", overall)]:
            if figures is overall:
                table.add_section()
            percentages = (f"{figures[key]:.2f}" for key in ("p", "r", "f1"))
            table.add_row(label, *percentages, str(figures["gold"]), str(figures["predicted"]))
        Console(markup=False).print(table)
