"""hanmed extract."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hanmed.atomic import claimed
from hanmed.cli import options
from hanmed.cli.failures import Failures
from hanmed.cli.progress import with_bar
from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.extraction.journal import Journal
from hanmed.extraction.model import Model, load
from hanmed.formats import records
from hanmed.formats.reading import Source
from hanmed.formats.tables.patients import Patients
from hanmed.formats.writing import Output


def extract(
    model: options.ModelName,
    inputs: Annotated[
        list[Path] | None, Argument(metavar="INPUT...", help="Files, folders of them, or - for standard input.")
    ] = None,
    text: Annotated[str | None, Option(help="Read this text instead of files.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Its extension picks the format.", show_default="standard output")
    ] = None,
    to: options.OutputFormat = None,
    text_columns: options.TextColumns = None,
    patient_column: Annotated[str | None, Option(help="Also write a row for each patient and primary.")] = None,
    date_column: Annotated[str | None, Option(help="The reports' dates, for the patients' rows.")] = None,
    terms: options.TermsFile = None,
    terms_label: options.TermsLabel = None,
    words: Annotated[bool, Option("--words", help="Add word boundaries, from a joint model.")] = False,
    resume: Annotated[bool, Option("--resume", help="Go on from where a stopped job was.")] = False,
    threads: options.Threads = None,
    device: options.ExtractionDevice = "cpu",
) -> None:
    """Find the entities in reports or package inserts."""
    if (text is None) == (not inputs):
        raise HanmedError(f"Give either files or --text, as in: hanmed extract {model} reports.xlsx")
    if not output and (to or patient_column or resume):
        raise HanmedError("--to, --patient-column and --resume need an output. Name it with -o.")
    if date_column and not patient_column:
        raise HanmedError("--date-column needs --patient-column.")
    failures = Failures()
    source = Source(
        inputs or [], text_columns=text_columns or [], output=output, on_error=failures, on_note=failures.note
    )
    target = Output(output, source.paths, to) if output else None
    loaded = load(model, terms=terms, terms_label=terms_label, threads=threads, device=device)
    sheet = loaded.task.patient_sheet
    if patient_column and not sheet:
        raise HanmedError(f"--patient-column is not for the model {model}, which has no row for a patient.")
    documents = failures.watching(source if text is None else [Document(text, id="1")])

    if target:
        patients = Patients(sheet, patient_column, date_column) if sheet and patient_column else None
        with claimed(target.path), Journal(target.path, f"{loaded.identity} {words}", resume=resume) as journal:
            results = failures.counting(journal.results(documents, partial(loaded.pipe, words=words)))
            _write(with_bar(results, "Extracting", source.expected), loaded, target, patients, journal)
    elif sys.stdout.isatty():
        from rich.console import Console

        from hanmed.formats import terminal

        terminal.write(
            failures.counting(loaded.pipe(documents, words=words)), loaded.labels, loaded.task.schema, Console()
        )
    else:
        results = failures.counting(loaded.pipe(documents, words=words))
        records.write(with_bar(results, "Extracting", source.expected), sys.stdout.buffer)
        sys.stdout.flush()
    failures.exit()


def _write(
    results: Iterable[Document], model: Model, target: Output, patients: Patients | None, journal: Journal
) -> None:
    counts = Counter[str]()

    def counted() -> Iterator[Document]:
        for document in results:
            counts.update(records=1, review=document.needs_review)
            yield patients.add(document) if patients else document

    beside = target.summary_path if patients else None
    if beside:
        target.refuse_unsafe(beside)
    try:
        summary = patients.table if patients else None
        target.write(counted(), model.labels, model.task, summary=summary, scratch=journal.folder)
    except (HanmedError, KeyboardInterrupt, OSError, SystemExit):
        if journal.has_results:
            print(f"The results so far are in {journal.folder}. Add --resume to go on.", file=sys.stderr)
        raise
    written = f"{target.path} and {beside}" if beside else target.path
    resumed = f" ({journal.resumed:,} from the stopped job)" if journal.resumed else ""
    print(f"Wrote {written}: {counts['records']:,} records{resumed}, {counts['review']:,} to review.", file=sys.stderr)
    target.losses.report()
