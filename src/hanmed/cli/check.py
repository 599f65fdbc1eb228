"""hanmed check."""

import sys

from hanmed.cli import options
from hanmed.core.errors import HanmedError
from hanmed.extraction.model import bundled_vocabulary
from hanmed.formats.reading import Source
from hanmed.gold.checking import Finding, findings, label_counts


def check(data: options.Labelled, text_columns: options.TextColumns = None) -> None:
    """Say what is wrong with labelled data, before training. Give the training and test files together."""
    from rich.console import Console
    from rich.table import Column, Table

    damaged: list[HanmedError] = []
    sources = {
        str(p): Source([p], text_columns=text_columns or [], labels="require", on_error=damaged.append) for p in data
    }
    files = {name: list(source) for name, source in sources.items()}
    counts = [label_counts(documents) for documents in files.values()]
    table = Table("Label", *(Column(name, justify="right", overflow="fold") for name in files))
    for label in sorted(set().union(*counts)):
        table.add_row(label, *(str(own[label]) for own in counts))
    table.add_section()
    table.add_row("Records", *(str(len(documents)) for documents in files.values()))
    Console(markup=False).print(table)

    found = [*(Finding(str(error), True) for error in damaged), *findings(files, bundled_vocabulary())]
    for finding in found:
        print(f"{'Error' if finding.is_error else 'Warning'}: {finding.message}")
    errors = sum(finding.is_error for finding in found)
    print(f"{errors} errors, {len(found) - errors} warnings.")
    if errors:
        sys.exit(1)
