"""Tumour reports."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from random import Random
from typing import Any

from hanmed.context.reading import Reading
from hanmed.core.alignment import Alignment
from hanmed.core.columns import Column
from hanmed.core.document import Document
from hanmed.core.segments import Segment
from hanmed.core.spans import Span
from hanmed.core.task import Description, Guide, Task, Totals
from hanmed.core.view import Vocabulary
from hanmed.tasks.tumor import record, registry, sizes, tables
from hanmed.tasks.tumor.anatomy import organ_names, organs
from hanmed.tasks.tumor.augmentation import grammar, invented, rewriting
from hanmed.tasks.tumor.gold import TumorAligner
from hanmed.tasks.tumor.guide import TumorGuide, tables_of_formats_1_and_2
from hanmed.tasks.tumor.patients import TumorSheet
from hanmed.tasks.tumor.schema import PRIMARY_SIZE, SCHEMA


class Tumor(Task):
    rules = record.RULES
    is_scored_by_value = True
    patient_sheet = TumorSheet()
    chart_orders = {PRIMARY_SIZE: tables.SIZE_BARS}  # noqa: RUF012

    def guide(self, tables: dict[str, Any] | None) -> Guide:
        return TumorGuide(tables or tables_of_formats_1_and_2())

    def read(self, text: str) -> Reading:
        return Reading(text)

    def ballot(self, span: Span, text: str) -> Hashable:
        return span.label, self.canonical(span.label, text[span.start : span.end])

    def combine(self, *, by_all: list[Span], by_best: list[Span]) -> list[Span]:
        return record.combine(by_all=by_all, by_best=by_best)

    def filter(self, spans: list[Span], reading: Reading, rules: Sequence[str]) -> list[Span]:
        return record.apply_rules(spans, reading, rules)

    def choose(self, spans: list[Span], reading: Reading, rules: Sequence[str]) -> list[Span]:
        return record.settle(spans, reading, rules)

    def describe(self, spans: list[Span], reading: Reading) -> Description:
        return registry.describe(spans, reading)

    def columns(self) -> list[Column]:
        return tables.COLUMNS

    def totals(self, document: Document) -> Totals:
        return tables.totals(document)

    def canonical(self, label: str, value: str) -> str:
        return sizes.canonical(value) if label == PRIMARY_SIZE else value

    def needs_aligning(self, document: Document, rules: Sequence[str]) -> bool:
        # Marked spans lack the vaguer wordings that this rule needs tagged.
        return not document.entities or "most_exact" in rules

    def align(self, document: Document, vocabulary: Vocabulary, rules: Sequence[str] = ()) -> Alignment:
        return TumorAligner(document, vocabulary, vaguer="most_exact" in rules).align()

    def new_guide(self) -> Guide:
        paired = [organ.name for organ in organs().values() if organ.paired]
        return TumorGuide(tables_of_formats_1_and_2() | {"organs": organ_names(), "paired": paired})

    def extra_characters(self) -> str:
        return grammar.characters()

    def rewrite(self, segments: list[Segment], random: Random) -> list[Segment]:
        return rewriting.rewrite(segments, random)

    def inventor(self, sentences: Sequence[Sequence[Segment]]) -> Callable[[Random], list[Segment]]:
        background = ["".join(segment.text for segment in own) for own in sentences if invented.is_background(own)]
        return partial(invented.report, background=background)


TASK = Tumor("tumor", SCHEMA)
