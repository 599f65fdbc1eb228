"""Chooses an output format, and writes it whole or not at all."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from hanmed.atomic import refuse_held_open, refuse_read_only, staged
from hanmed.core.columns import Column
from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.core.task import PLAIN, Task
from hanmed.formats import registry
from hanmed.formats.losses import Losses
from hanmed.formats.order import Order, Summary
from hanmed.formats.tables import delimited


class Output:
    """Where and how to write. Making one refuses, before any work is done, what cannot or must not be written."""

    def __init__(self, path: Path, inputs: Sequence[Path], to: str | None = None) -> None:
        self.path, self.inputs, self.losses = path, inputs, Losses()
        if to and to not in registry.writable():
            raise HanmedError(f"--to {to}: no such format. Give one of {', '.join(registry.writable())}.")
        chosen = registry.writable()[to] if to else registry.WRITABLE_SUFFIXES.get(path.suffix.lower())
        if chosen is None or (path.exists() and not path.is_file() and not chosen.is_folder):
            known = ", ".join(registry.WRITABLE_SUFFIXES)
            raise HanmedError(f"{path}: cannot write this kind of file. Name one of {known}, or use --to.")
        if chosen.is_folder and path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise HanmedError(f"{path}: already exists. This format is a folder, so name a new or empty one.")
        self.refuse_unsafe(path)
        self.format, self._write = chosen, chosen.load(chosen.writer)

    def refuse_unsafe(self, path: Path) -> None:
        if path.exists() and any(source.exists() and path.samefile(source) for source in self.inputs):
            raise HanmedError(f"{path}: this is also an input, and would be lost. Choose another output.")
        refuse_read_only(path)
        refuse_held_open(path)

    @property
    def summary_path(self) -> Path | None:
        """A workbook holds its summary as a sheet. Other formats have it beside them."""
        return None if self.format.holds_summary else self.path.with_suffix(".patients.csv")

    def write(
        self,
        documents: Iterable[Document],
        labels: Sequence[str],
        task: Task = PLAIN,
        *,
        of_results: bool = True,
        summary: Summary | None = None,
        scratch: Path | None = None,
        chinese: bool | None = None,
        more_columns: Sequence[Column] = (),
    ) -> None:
        if self.format.needs_offsets or not of_results:
            documents = map(self._counting_losses, documents)
        with staged(self.path, scratch, sources=self.inputs) as draft:
            order = Order(
                draft, self.format.name, labels, task, of_results, self.losses, summary, chinese, more_columns
            )
            self._write(documents, order)
            if summary and self.summary_path:
                with staged(self.summary_path, scratch, sources=self.inputs) as beside:
                    delimited.write(summary()[1], beside)

    def _counting_losses(self, document: Document) -> Document:
        entities = document.entities
        losses = {
            "attributes": (
                "entities lost their score or attributes",
                sum(e.score is not None or bool(e.attributes) for e in entities),
            ),
            "offsets": ("entities lost their offsets", len(entities)),
            "meta": ("records lost their other columns", bool(document.meta)),
            "id": ("records lost their id", bool(document.id)),
            "words": ("records lost their word boundaries", bool(document.words)),
        }
        for lack in self.format.lacks:
            self.losses.add(*losses[lack])
        return document
