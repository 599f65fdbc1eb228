"""Chooses an output format, and writes it whole or not at all."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from hanmed.atomic import refuse_held_open, refuse_read_only, staged
from hanmed.core.document import Document
from hanmed.errors import HanmedError, needs_extra
from hanmed.formats import graph, page, records
from hanmed.formats.labelled import bio, brat, doccano, label_studio
from hanmed.formats.losses import Losses
from hanmed.formats.tables import delimited
from hanmed.formats.tables.columns import ResultColumns
from hanmed.formats.tables.flat import FlatTable

Format = Literal[
    "xlsx", "csv", "tsv", "jsonl", "parquet", "html", "bio", "bioes", "label-studio", "doccano", "brat", "graph"
]
Summary = Callable[[], tuple[str, Iterable[list[Any]]]]

_BY_SUFFIX: dict[str, Format] = {
    ".xlsx": "xlsx",
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".parquet": "parquet",
    ".html": "html",
    ".bio": "bio",
    ".bioes": "bioes",
    ".json": "label-studio",
}
_FOLDERS = ("brat", "graph")
_TABLES = ("xlsx", "csv", "tsv")
_SPANS_ONLY = ("bio", "bioes", "brat", "label-studio", "doccano")


@dataclass
class Output:
    """Where and how to write. Making one refuses, before any work is done, what cannot or must not be written."""

    path: Path
    inputs: Sequence[Path]
    format: Format | None = None
    losses: Losses = field(default_factory=Losses)

    def __post_init__(self) -> None:
        path = self.path
        self.format = self.format or _BY_SUFFIX.get(path.suffix.lower())
        if self.format is None or (path.exists() and not path.is_file() and self.format not in _FOLDERS):
            raise HanmedError(
                f"{path}: cannot write this kind of file. Name one of {', '.join(_BY_SUFFIX)}, or use --to."
            )
        if self.format in _FOLDERS and path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise HanmedError(f"{path}: already exists. This format is a folder, so name a new or empty one.")
        self.refuse_unsafe(path)
        if self.format == "parquet":
            with needs_extra("parquet"):
                import pyarrow  # noqa: F401

    def refuse_unsafe(self, path: Path) -> None:
        if path.exists() and any(source.exists() and path.samefile(source) for source in self.inputs):
            raise HanmedError(f"{path}: this is also an input, and would be lost. Choose another output.")
        refuse_read_only(path)
        refuse_held_open(path)

    @property
    def is_table(self) -> bool:
        return self.format in _TABLES

    @property
    def needs_offsets(self) -> bool:
        return self.format in _SPANS_ONLY

    @property
    def summary_path(self) -> Path | None:
        """A workbook holds its summary as a sheet. Other formats have it beside them."""
        return None if self.format == "xlsx" else self.path.with_suffix(".patients.csv")

    def write(
        self,
        documents: Iterable[Document],
        labels: Sequence[str],
        task: str | None,
        *,
        of_results: bool = True,
        summary: Summary | None = None,
        scratch: Path | None = None,
    ) -> None:
        columns = ResultColumns(labels, task, of_results=of_results)
        documents = (
            documents if of_results and self.format not in _SPANS_ONLY else map(self._counting_losses, documents)
        )
        with staged(self.path, scratch, sources=self.inputs) as draft:
            if self.format == "xlsx":
                from hanmed.formats.tables import workbook  # XlsxWriter is slow to import

                workbook.write(documents, draft, columns, self.losses, summary)
            elif self.format in ("csv", "tsv", "parquet"):
                self._write_flat(documents, draft, columns)
            elif self.format == "html":
                page.write(documents, draft, labels, task)
            elif self.format in ("bio", "bioes"):
                bio.write(documents, draft, self.losses, with_ends=self.format == "bioes")
            elif self.format == "brat":
                brat.write(documents, draft, self.losses)
            elif self.format == "graph":
                graph.write(documents, draft)
            else:
                self._write_json(documents, draft, of_results=of_results)
            if summary and self.summary_path:
                with staged(self.summary_path, scratch, sources=self.inputs) as beside:
                    delimited.write(summary()[1], beside)

    def _write_flat(self, documents: Iterable[Document], draft: Path, columns: ResultColumns) -> None:
        with closing(FlatTable(draft.parent)) as table:
            for document in documents:
                table.add(document)
            if self.format == "parquet":
                from hanmed.formats.tables import parquet

                parquet.write(table, draft)
            else:
                delimited.write(table.with_results(columns), draft, separator="\t" if self.format == "tsv" else ",")

    def _write_json(self, documents: Iterable[Document], draft: Path, *, of_results: bool) -> None:
        with draft.open("wb") as stream:
            if self.format == "jsonl":
                records.write(documents, stream)
            elif self.format == "doccano":
                stream.writelines(records.encoded(doccano.record_of(document)) + b"\n" for document in documents)
            else:
                stream.write(b"[")
                for number, document in enumerate(documents):
                    stream.write(
                        b",\n" * bool(number) + records.encoded(label_studio.task_of(document, of_results=of_results))
                    )
                stream.write(b"]\n")

    def _counting_losses(self, document: Document) -> Document:
        add, entities = self.losses.add, document.entities
        if self.format in _SPANS_ONLY + _TABLES:
            add(
                "entities lost their score or attributes",
                sum(e.score is not None or bool(e.attributes) for e in entities),
            )
        if self.format in _TABLES:
            add("entities lost their offsets", len(entities))
        if self.format in ("bio", "bioes", "brat"):
            add("records lost their other columns", bool(document.meta))
        if self.format in ("bio", "bioes"):
            add("records lost their id", bool(document.id))
        if self.format != "jsonl":
            add("records lost their word boundaries", bool(document.words))
        return document
