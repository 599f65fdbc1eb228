"""hanmed extract."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hanmed import Document, HanmedError, load
from hanmed.cli.options import ModelName, TermsFile, TextColumns, Threads
from hanmed.cli.progress import with_bar
from hanmed.formats import reading, records, writing
from hanmed.formats.columns import ResultColumns


def extract(
    model: ModelName,
    inputs: Annotated[
        list[Path] | None, Argument(metavar="INPUT...", help=".xlsx, .txt or .jsonl files, or folders of them.")
    ] = None,
    text: Annotated[str | None, Option(help="Read this text instead of files.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .xlsx or .jsonl file.", show_default="standard output")
    ] = None,
    text_columns: TextColumns = None,
    words: Annotated[bool, Option("--words", help="Add word boundaries, from a joint model.")] = False,
    terms: TermsFile = None,
    threads: Threads = None,
) -> None:
    """Find the entities in reports or package inserts."""
    if (text is None) == (not inputs):
        raise HanmedError(f"Give either files or --text, as in: hanmed extract {model} reports.xlsx")
    source = reading.Source(inputs or [], text_columns=text_columns or [])
    if output:
        writing.check_output(output, source.paths)
    loaded = load(model, terms=terms, threads=threads)
    documents = loaded.pipe(source if text is None else [Document(text, id="1")], words=words)

    if not output and sys.stdout.isatty():
        from rich.console import Console

        from hanmed.formats import terminal

        terminal.write(documents, loaded.labels, Console())
        return
    documents = with_bar(documents, "Extracting", source.expected)
    if not output:
        records.write(documents, sys.stdout.buffer)
        sys.stdout.flush()
        return
    counts = Counter[str]()
    writing.write(_counted(documents, counts), output, ResultColumns(loaded.labels, loaded.task))
    print(f"Wrote {output}: {counts['records']:,} records, {counts['review']:,} to review.", file=sys.stderr)


def _counted(documents: Iterable[Document], counts: Counter[str]) -> Iterator[Document]:
    for document in documents:
        counts["records"] += 1
        counts["review"] += document.needs_review
        yield document
