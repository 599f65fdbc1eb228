"""What the tasks share whose entities can be denied."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from hanmed.context.fields import NEGATED
from hanmed.context.reading import Reading
from hanmed.core.columns import listing
from hanmed.core.data_files import read_table
from hanmed.core.document import Document
from hanmed.core.lexicon import Lexicon
from hanmed.core.schema import Name, Schema
from hanmed.core.task import Task, Totals

_SHARED_TERMS = Path(__file__).with_name("terms.toml")
NEGATED_COLUMN = listing(
    Name(NEGATED.key, "否定项"), lambda document: (e.value for e in document.entities if e.attributes.get(NEGATED.key))
)


class TaskInContext(Task):
    known_labels: Sequence[str] = ()

    def __init__(self, name: str, schema: Schema, lexicon: Path) -> None:
        super().__init__(name, schema)
        self._lexicon = lexicon

    def read(self, text: str) -> Reading:
        return Reading(text)

    def lexicon(self) -> Mapping[str, Sequence[str]]:
        own, lists = (read_table(path) for path in (self._lexicon, _SHARED_TERMS))
        shared = own.pop("shared")
        return {
            label: " ".join([terms, *(lists[name] for name in shared.get(label, []))]).split()
            for label, terms in own.items()
        }

    @cached_property
    def known(self) -> Lexicon[str]:
        """The terms of `known_labels` that a rule may add, each with its label. A later label wins."""
        lists = self.lexicon()
        return Lexicon({term.lower(): label for label in self.known_labels for term in lists[label] if len(term) > 1})

    def totals(self, document: Document) -> Totals:
        affirmed = {(e.label, e.value) for e in document.entities if not e.attributes.get(NEGATED.key)}
        denied = {(entity.label, entity.value) for entity in document.entities} - affirmed
        return super().totals(document) - Counter(denied)
