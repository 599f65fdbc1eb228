"""Tumour reports."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from random import Random
from typing import Any

from hanmed.core.alignment import Alignment
from hanmed.core.amendments import Amendments
from hanmed.core.columns import Column
from hanmed.core.document import Document
from hanmed.core.reasons import Reason
from hanmed.core.segments import Segment, document_of
from hanmed.core.spans import Span
from hanmed.core.task import WANT, Description, Guide, Task, Totals
from hanmed.core.view import Vocabulary
from hanmed.tasks.tumor import tables
from hanmed.tasks.tumor.augmentation import grammar, invented, rewriting
from hanmed.tasks.tumor.cards import corrections, description, doubts, scoring
from hanmed.tasks.tumor.gold import TumorAligner
from hanmed.tasks.tumor.guide import TumorGuide, tables_of_formats_1_and_2
from hanmed.tasks.tumor.new_guide import new_tables
from hanmed.tasks.tumor.patients.sheet import TumorSheet
from hanmed.tasks.tumor.reading.report import Report
from hanmed.tasks.tumor.rules import named
from hanmed.tasks.tumor.schema import EVENT_LABELS, PATHOLOGY_LABELS, PRIMARY_SITE, PRIMARY_SIZE, SCHEMA
from hanmed.tasks.tumor.words import sizes


class Tumor(Task):
    rules = named.RULES
    is_scored_by_value = True
    reviewed_share = 0.3
    patient_sheet = TumorSheet()
    first_columns = tables.FIRST
    labels_without_columns = PATHOLOGY_LABELS
    organ_chart = PRIMARY_SITE
    chart_orders = {PRIMARY_SIZE: tables.SIZE_BARS}  # noqa: RUF012

    def guide(self, tables: dict[str, Any] | None) -> Guide:
        return TumorGuide(tables or tables_of_formats_1_and_2())

    def read(self, text: str) -> Report:
        return Report(text)

    def may_find(self, reading: Report, rules: Sequence[str]) -> bool:
        return "needs_tumour" not in rules or named.affirms_a_tumour(reading)

    def ballot(self, span: Span, text: str) -> Hashable:
        return span.label, self.canonical(span.label, text[span.start : span.end])

    def combine(self, *, by_all: list[Span], by_best: list[Span]) -> list[Span]:
        return named.combine(by_all=by_all, by_best=by_best)

    def filter(self, spans: list[Span], reading: Report, rules: Sequence[str]) -> list[Span]:
        return named.apply_rules(spans, reading, rules)

    def choose(self, spans: list[Span], reading: Report, rules: Sequence[str]) -> list[Span]:
        return named.chosen(spans, reading, rules)

    def describe(self, spans: list[Span], reading: Report) -> Description:
        return description.describe(spans, reading)

    def close_calls(
        self, unsure: list[Span], spans: list[Span], values: dict[str, Any], reading: Report
    ) -> list[Reason]:
        return doubts.close_calls(unsure, spans, values["tumors"], reading)

    def correct(
        self, document: Document, amendments: Amendments, mentions: Mapping[int, Mapping[str, Any]], status: str | None
    ) -> Amendments:
        return {"tumors": corrections.correct(document, amendments.get("tumors", []), mentions, status)}

    def score_values(self, gold: Sequence[Document], predicted: Sequence[Document]) -> dict[str, float]:
        return scoring.score(gold, predicted)

    def are_values_right(self, gold: Document, predicted: Document) -> bool:
        return scoring.is_right(gold.meta[WANT], predicted)

    def columns(self) -> list[Column]:
        return tables.COLUMNS

    def totals(self, document: Document) -> Totals:
        return tables.totals(document)

    def canonical(self, label: str, value: str) -> str:
        return sizes.canonical(value) if label == PRIMARY_SIZE else value

    def needs_aligning(self, document: Document, rules: Sequence[str]) -> bool:
        # Marked spans lack the vaguer wordings that this rule needs tagged.
        return not document.entities or (
            "most_exact" in rules and {e.label for e in document.entities} <= set(EVENT_LABELS)
        )

    def align(self, document: Document, vocabulary: Vocabulary, rules: Sequence[str] = ()) -> Alignment:
        return TumorAligner(document, vocabulary, vaguer="most_exact" in rules).align()

    def new_guide(self) -> Guide:
        return TumorGuide(new_tables())

    def extra_characters(self) -> str:
        return grammar.characters()

    def rewrite(self, segments: list[Segment], random: Random) -> list[Segment]:
        return rewriting.rewrite(segments, random)

    def inventor(self, sentences: Sequence[Sequence[Segment]]) -> Callable[[Random], Document]:
        background = ["".join(segment.text for segment in own) for own in sentences if invented.is_background(own)]
        return lambda random: document_of(invented.report(random, background), PATHOLOGY_LABELS)


TASK = Tumor("tumor", SCHEMA)
