"""A task: a schema, and the steps that turn tagged spans into a finished document."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from random import Random
from typing import Any, Protocol

from hanmed.core import columns
from hanmed.core.alignment import Aligner, Alignment
from hanmed.core.amendments import WHOLE, Amendments, paired
from hanmed.core.columns import Column
from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.core.reasons import CLOSE_CALL, Reason
from hanmed.core.schema import Name, Record, Schema
from hanmed.core.segments import Segment
from hanmed.core.spans import Span
from hanmed.core.view import Ids, Vocabulary

Quote = Callable[[int, int], str]  # gives a span of the view as the document has it
Table = Iterable[Sequence[Any]]
# Counts by chart and bar. A chart is a label, or one of these two:
Totals = Counter[tuple[str, str]]
STATUS_CHART, TYPES_CHART = ":status", ":types"
WANT = "want"  # the key under which gold gives a record's values, and not its entities


@dataclass
class Description:
    """What a task makes of a document's spans."""

    attributes: list[dict[str, Any]]  # for each span
    status: str | None = None
    reasons: list[Reason] = field(default_factory=list)  # at the view's offsets
    values: dict[str, Any] = field(default_factory=dict)


class Guide(Protocol):
    """What a network is shown of a text. It depends only on `tables`, which the model folder stores."""

    tables: dict[str, Any]
    hint_count: int

    def focus(self, text: str) -> list[tuple[int, int]]:
        """The spans worth reading."""

    def hints(self, text: str) -> Ids:
        """A number below `hint_count` for each character."""


class PatientSheet(Protocol):
    @property
    def headings(self) -> Sequence[Name]: ...

    def report(self, document: Document, when: date | None) -> Any:
        """What must be kept of a record until its patient's rows are made, with `when` as its `date`; or None."""

    def rows(self, reports: list[Any], problems: Callable[[list[Any]], list[Name]], *, chinese: bool) -> Table:
        """One patient's. `problems` gives what is wrong with the id or dates of some of the reports."""


class Task:
    """As it is, it serves a user's own labels. A medical task overrides the steps that it needs."""

    rules: Sequence[str] = ()  # those that a recipe can name
    is_scored_by_value = False  # and not by offsets
    first_columns: Sequence[str] = ()  # of a table, by their English headings
    labels_without_columns: frozenset[str] = frozenset()  # since other columns show what they say
    reviewed_share = 0.4  # of validation records, that close calls may flag: under half of new ones, with their noise
    patient_sheet: PatientSheet | None = None
    organ_chart: str | None = None  # the one by whose bars a reviewer can always filter
    chart_orders: Mapping[str, Sequence[str]] = {}  # for the charts whose bars have an order of their own
    # Formats that only this task can write: each gives a folder's tables, by file name.
    exports: Mapping[str, Callable[[Iterable[Document]], Iterator[tuple[str, Table]]]] = {}

    def __init__(self, name: str | None, schema: Schema) -> None:
        self.name, self.schema = name, schema

    def __repr__(self) -> str:
        return f"Task({self.name})"

    # Extraction, in order. Each step gets what `read` gave, so that a text is searched only once.

    def guide(self, tables: dict[str, Any] | None) -> Guide | None:
        """The guide with a model folder's tables. Without any, that of a folder from before they were stored."""
        return None

    def read(self, text: str) -> Any:
        return text

    def may_find(self, reading: Any, rules: Sequence[str]) -> bool:
        """False only if `filter` would allow no candidate at all, so that the network need not read the text."""
        return True

    def ballot(self, span: Span, text: str) -> Hashable:
        """What the members of an ensemble must agree on."""
        return span.start, span.end, span.label

    def combine(self, *, by_all: list[Span], by_best: list[Span]) -> list[Span]:
        """From the vote of all members and that of each fold's best."""
        return by_best

    def filter(self, spans: list[Span], reading: Any, rules: Sequence[str]) -> list[Span]:
        """The candidates that their context allows, before the thresholds."""
        return spans

    def choose(self, spans: list[Span], reading: Any, rules: Sequence[str]) -> list[Span]:
        """The entities, from the candidates that passed."""
        return spans

    def describe(self, spans: list[Span], reading: Any) -> Description:
        """It runs again after each correction."""
        return Description([{} for _ in spans])

    def quoted_values(self, reading: Any, quote: Quote) -> dict[str, Any]:
        """More of a document's values: those that keep the text as it is written."""
        return {}

    def close_calls(self, unsure: list[Span], spans: list[Span], values: dict[str, Any], reading: Any) -> list[Reason]:
        """Reasons to check the candidates that scored near their threshold, on either side of it."""
        return [CLOSE_CALL.at(span.start, span.end) for span in unsure]

    def correct(
        self, document: Document, amendments: Amendments, mentions: Mapping[int, Mapping[str, Any]], status: str | None
    ) -> Amendments:
        """Gives the document a person's amendments and status, and all that follows from them.

        `mentions` are the attributes that she set, by entity. It returns the amendments as they now stand.
        """
        for number, changes in mentions.items():
            document.entities[number].attributes |= changes
        document.status = status or document.status
        standing: Amendments = {}
        for value in self.schema.values:
            if isinstance(record := document.values.get(value.key), Record):
                [(_, amendment), *_] = paired([record], amendments.get(value.key, []), lambda _: WHOLE)
                record.update(amendment.values)
                standing[value.key] = [amendment]
        return standing

    # Showing results.

    def columns(self) -> list[Column]:
        """Those of a table, after the one for each label."""
        return [*map(columns.of_attribute, self.schema.attributes), *map(columns.of_value, self.schema.values)]

    def totals(self, document: Document) -> Totals:
        """A record counts once for each value, however often it names it."""
        values = Counter({(entity.label, entity.value) for entity in document.entities})
        return values + Counter((TYPES_CHART, entity.label) for entity in document.entities)

    # Gold and training.

    def with_own_labels(self, documents: Iterable[Document]) -> list[Document]:
        """Copies of gold documents in which the Chinese label names are the English ones."""
        label_of = self.schema.label_of
        return [
            replace(
                document,
                entities=[replace(entity, label=label_of(entity.label)) for entity in document.entities],
                fields={label_of(label): values for label, values in document.fields.items()},
                partial=frozenset(map(label_of, document.partial)),
            )
            for document in documents
        ]

    def score_values(self, gold: Sequence[Document], predicted: Sequence[Document]) -> dict[str, float]:
        """Percentages by name, for gold that has the key WANT."""
        raise HanmedError(f'This model cannot be scored on gold with "{WANT}". Give it labelled entities.')

    def are_values_right(self, gold: Document, predicted: Document) -> bool:
        return False

    def canonical(self, label: str, value: str) -> str:
        """One spelling for values that score as the same."""
        return value

    def needs_aligning(self, document: Document, rules: Sequence[str]) -> bool:
        return not document.entities

    def align(self, document: Document, vocabulary: Vocabulary, rules: Sequence[str] = ()) -> Alignment:
        return Aligner(document, vocabulary).align()

    def new_guide(self) -> Guide | None:
        """With today's tables, for a model that is about to be trained."""
        return None

    def lexicon(self) -> Mapping[str, Sequence[str]]:
        """More texts of each label, to swap into records."""
        return {}

    def extra_characters(self) -> str:
        """Those that a model must know, whether or not its records have them."""
        return "".join(term for terms in self.lexicon().values() for term in terms)

    def rewrite(self, segments: list[Segment], random: Random) -> list[Segment]:
        """The record as if it were about another case."""
        return segments

    def inventor(self, sentences: Sequence[Sequence[Segment]]) -> Callable[[Random], Document] | None:
        """What makes up whole records, perhaps with some of these real sentences."""
        return None


PLAIN = Task(None, Schema(Name("Your own model", "自有模型"), Name("", ""), {}, may_nest=True))
