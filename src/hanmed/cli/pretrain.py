"""hanmed pretrain."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from hanmed.cli import options
from hanmed.cli.progress import TerminalReporter
from hanmed.cli.train import overrides_of
from hanmed.core.errors import needs_extra
from hanmed.formats.reading import Source


def pretrain(
    texts: Annotated[list[Path], Argument(metavar="TEXT...", help="Files or folders of unlabelled records.")],
    encoder: Annotated[str, Option(help="The Hugging Face name or folder of the encoder to start from.")],
    output: Annotated[Path, Option("--output", "-o", help="The encoder folder to write.")],
    masking: Annotated[
        Literal["character", "whole-word", "n-gram", "mac"], Option(help="How to hide what is predicted.")
    ] = "mac",
    settings: options.Settings = None,
    text_columns: options.TextColumns = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Adapt an encoder to your own unlabelled text. If it is interrupted, the same command resumes it."""
    with needs_extra("train"):
        from hanmed.research import pretraining
        from hanmed.training.devices import choose_device
        from hanmed.training.recipe import load_recipe

    recipe = load_recipe(str(pretraining.RECIPE), overrides_of(settings, encoder))
    documents = list(Source(texts, text_columns=text_columns or []))
    reporter = TerminalReporter()
    pretraining.pretrain(documents, recipe, masking, output, device=choose_device(device, threads), reporter=reporter)
    reporter.say(f"Wrote {output}")
