"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hanmed.formats.registry import writable
from hanmed.tagging.folder import bundled_names

ModelName = Annotated[str, Argument(metavar="MODEL", help=f"{', '.join(bundled_names())} or a model folder.")]
TextColumns = Annotated[
    list[str] | None,
    Option("--text-column", help="The column or JSON key that holds the text. Repeat it to join several."),
]
TermsFile = Annotated[Path | None, Option(help="Your terms: a word list, a CSV or Excel table, or TOML.")]
TermsLabel = Annotated[str | None, Option(help="The label of the terms of a word list.")]
Threads = Annotated[int | None, Option(min=1, help="Threads to use.", show_default="every core")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
ExtractionDevice = Annotated[str, Option("--device", help="cpu, cuda or cuda:N.")]
EncoderName = Annotated[
    str | None, Option("--encoder", help="A Hugging Face name or a folder, in place of the recipe's encoder.")
]
Settings = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a recipe value.")]
Labelled = Annotated[list[Path], Argument(metavar="DATA...", help="Labelled files or folders.")]
Dev = Annotated[list[Path] | None, Option(help="Validate on these, not on held-out training data.")]
Test = Annotated[list[Path] | None, Option(help="Score the finished model on these.")]
Unlabelled = Annotated[list[Path] | None, Option(help="Records for a teacher, or else a first model, to label.")]
OutputFormat = Annotated[
    str | None, Option("--to", help=f"The format, where the extension does not say it: {', '.join(writable())}.")
]
