"""The columns that results add to a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from hanmed.document import Document
from hanmed.formats.sheet import HAN, unique_name
from hanmed.labels import PRIMARY_SIZE, chinese_names


def _in_chinese(headings: Sequence[str]) -> bool:
    return bool(HAN.search("".join(headings)))


@dataclass(frozen=True)
class ResultColumns:
    """A column for each field, then the attributes, then the review flag."""

    labels: Sequence[str]
    task: str | None

    @property
    def _has_sizes(self) -> bool:
        return self.task == "tumor" and PRIMARY_SIZE in self.labels

    def headings(self, theirs: Sequence[str]) -> list[str]:
        """In the language of the user's own headings, and never the same as one of them."""
        chinese = _in_chinese(theirs)
        names = chinese_names(self.task) if chinese else {}
        ours = [names.get(label, label) for label in self.labels]
        ours += ["病灶大小(mm)" if chinese else "mm"] * self._has_sizes
        ours.append("需复核" if chinese else "needs_review")
        taken = list(theirs)
        for heading in ours:
            taken.append(unique_name(heading, taken))
        return taken[len(theirs) :]

    def cells(self, document: Document, theirs: Sequence[str]) -> list[str]:
        cells = [",".join(document.fields.get(label, ())) for label in self.labels]
        if self._has_sizes:
            sizes = dict.fromkeys("×".join(f"{n:g}" for n in e.attributes.get("mm", ())) for e in document.entities)
            cells.append(",".join(filter(None, sizes)))
        no, yes = ("否", "是") if _in_chinese(theirs) else ("no", "yes")
        return [*cells, yes if document.needs_review else no]
