"""hanmed train."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from hanmed.cli import options
from hanmed.cli.evaluate import print_scores
from hanmed.cli.progress import TerminalReporter
from hanmed.core.document import Document
from hanmed.core.errors import needs_extra
from hanmed.formats.reading import Source
from hanmed.formats.request import Labels
from hanmed.formats.text import read_text
from hanmed.gold.coverage import with_coverage

if TYPE_CHECKING:
    from hanmed.training.data import Data

Paths = list[Path] | None


def train(
    recipe: Annotated[str, Argument(help="A TOML file, or the name of a shipped recipe, such as a bundled model's.")],
    data: options.Labelled,
    output: Annotated[Path, Option("--output", "-o", help="The model folder to write.")],
    encoder: options.EncoderName = None,
    settings: options.Settings = None,
    dev: options.Dev = None,
    test: options.Test = None,
    unlabelled: options.Unlabelled = None,
    teachers: Annotated[
        list[str] | None, Option("--teacher", help="A slower, better model to learn from. Can be repeated.")
    ] = None,
    base: Annotated[str | None, Option("--from", help="A model to continue from, bundled or a folder.")] = None,
    notes: Annotated[Path | None, Option(help="Markdown for the model card, such as the data's credit.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model that is in the folder.")] = False,
    text_columns: options.TextColumns = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Train a model. If it is interrupted, the same command resumes it."""
    with needs_extra("train"):
        from hanmed.training import run
        from hanmed.training.devices import choose_device
        from hanmed.training.recipe import Mode, load_recipe
        from hanmed.training.stored import StoredModel

    reporter = TerminalReporter()
    wanted: dict[Mode, object] = {"distilling": teachers, "continuing": base}
    scores = run.train(
        load_recipe(recipe, overrides_of(settings, encoder), [mode for mode, given in wanted.items() if given]),
        replace(
            read_data(data, dev, test, unlabelled, text_columns),
            teachers=[StoredModel(teacher) for teacher in teachers or []],
            base=StoredModel(base) if base else None,
        ),
        output,
        device=choose_device(device, threads),
        reporter=reporter,
        notes=read_text(notes) if notes else "",
        overwrite=overwrite,
    )
    for split in ("validation", "test"):
        if split in scores:
            print_scores(dict(list(scores[split].items())[:1]), title=f"{split}: ")
            if base:
                before, after = (next(iter(own[split].values()))["f1"] for own in (scores["before"], scores))
                print(f"F1 on {scores['records'][split]} {split} records: {before:.2f} before, {after:.2f} after")
    reporter.say(f"Wrote {output}")


def overrides_of(settings: list[str] | None, encoder: str | None) -> dict[str, Any]:
    from hanmed.training.recipe import parse_settings

    return parse_settings(settings or []) | ({} if encoder is None else {"encoder.name": encoder})


def read_data(data: Paths, dev: Paths, test: Paths, unlabelled: Paths, text_columns: list[str] | None) -> "Data":
    from hanmed.training.data import Data

    def read(paths: Paths, labels: Labels = "require") -> list[Document]:
        return list(Source(paths or [], text_columns=text_columns or [], labels=labels))

    def gold(paths: Paths) -> list[Document]:
        return with_coverage([read([path]) for path in paths or []])

    return Data(gold(data), gold(dev), gold(test), read(unlabelled, "ignore"))
