"""The `hanmed` command, one file a subcommand."""

import gc
import io
import os
import signal
import sys
from typing import Annotated

import typer

from hanmed.cli import check, compare, convert, evaluate, extract, pretrain, serve, train
from hanmed.core.errors import HanmedError
from hanmed.version import __version__

app = typer.Typer(
    help="Turn Chinese medical text into structured data, offline.",
    no_args_is_help=True,
    add_completion=False,
    # Typer's own tracebacks can show local variables, and those hold patients' records.
    pretty_exceptions_enable=False,
)
for command in (
    extract.extract,
    serve.serve,
    evaluate.evaluate,
    check.check,
    convert.convert,
    train.train,
    compare.compare,
    pretrain.pretrain,
):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"hanmed {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # GBK lacks only rare characters, but a Western code page would make every Chinese name ??.
            has_chinese = bool("癌".encode(stream.encoding, "ignore"))
            stream.reconfigure(encoding=stream.encoding if has_chinese else "utf-8", errors="replace")
    # Leave as Ctrl-C does, through the code that removes half-written output.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    gc.freeze()  # what has been imported never needs collecting
    try:
        app(prog_name="hanmed")
    except HanmedError as error:
        sys.exit(str(error))
    except OSError as error:
        name = error.filename
        sys.exit(f"{os.fsdecode(name) if name else 'hanmed'}: {error.strerror or error}.")
