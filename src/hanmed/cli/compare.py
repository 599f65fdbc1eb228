"""hanmed compare."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hanmed.cli import options
from hanmed.cli.progress import TerminalReporter
from hanmed.cli.train import overrides_of, read_data
from hanmed.core.errors import needs_extra


def compare(
    study: Annotated[str, Argument(help="A TOML file, or a shipped study such as tcm-table2.")],
    data: options.Labelled,
    output: Annotated[Path, Option("--output", "-o", help="The folder for the models, table and plot.")],
    only: Annotated[list[str] | None, Option(help="Train only the variants whose names start with this.")] = None,
    encoder: options.EncoderName = None,
    settings: options.Settings = None,
    dev: options.Dev = None,
    test: options.Test = None,
    unlabelled: options.Unlabelled = None,
    text_columns: options.TextColumns = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Train a grid of recipes, values and seeds, and write a table and a plot. Finished runs are skipped."""
    with needs_extra("train"):
        from hanmed.research.comparison import Comparison
        from hanmed.research.study import load_study
        from hanmed.training.devices import choose_device

    title, variants = load_study(study, overrides_of(settings, None), encoder=encoder)
    documents = read_data(data, dev, test, unlabelled, text_columns)
    comparison = Comparison(documents, output, device=choose_device(device, threads), reporter=TerminalReporter())
    print(comparison.run(title, variants, only or []).partition("\n![")[0])
