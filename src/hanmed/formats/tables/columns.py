"""The columns that results add to a table."""

from collections.abc import Sequence

from hanmed import tasks
from hanmed.core.columns import Column, listing, of_field
from hanmed.core.document import Document
from hanmed.core.schema import Field, Name
from hanmed.formats.order import Order
from hanmed.formats.tables.sheet import HAN, unique_names

_REVIEW = of_field(Field("needs_review", bool, Name("", "需复核")), lambda document: [document.needs_review])


def _label(label: str, chinese: str) -> Column:
    return listing(Name(label, chinese), lambda document: document.fields.get(label, ()))


def _reasons(document: Document, chinese: bool) -> str:
    return " ".join(dict.fromkeys(reason.zh if chinese else reason.en for reason in document.review_reasons))


def are_results(headings: Sequence[object]) -> bool:
    """Whether this header is of a table that hanmed wrote. A user's own table may have a 需复核 too."""
    own = {heading.partition(" (")[0] for heading in headings if isinstance(heading, str)}
    if (
        own & {_REVIEW.heading.en, "source_rows", ":START_ID", "id:ID"}
        or own >= {"来源行", "冲突"}
        or own >= {"需复核", "复核原因"}
    ):
        return True
    schemas = (task.schema for task in tasks.bundled())
    return _REVIEW.heading.zh in own and any(sum(name.zh in own for name in s.labels.values()) > 2 for s in schemas)


class ResultColumns:
    """A column for each label, the task's own and the review flag, in the language of the user's headings.

    Gold that is being converted is not `of_results`, and gets only its labels.
    """

    def __init__(self, order: Order) -> None:
        schema = order.task.schema
        self.of_results, self.asked_for_chinese = order.of_results, order.chinese
        hidden = order.task.labels_without_columns if order.of_results else ()
        self._columns = [_label(label, schema.chinese_name(label)) for label in order.labels if label not in hidden]
        if order.of_results:
            own, status = order.task.columns(), of_field(schema.status, lambda document: [document.status])
            has_status = any(column.heading == status.heading for column in own)
            reasons = Column(Name("review_reasons", "复核原因"), _reasons)
            self._columns += [*own, _REVIEW, reasons] if has_status else [*own, _REVIEW, reasons, status]
            first = {heading: at for at, heading in enumerate(order.task.first_columns)}
            self._columns.sort(key=lambda column: first.get(column.heading.en, len(first)))
        self._columns += order.more_columns

    def _is_chinese(self, theirs: Sequence[str]) -> bool:
        return bool(HAN.search("".join(theirs))) if self.asked_for_chinese is None else self.asked_for_chinese

    def headings(self, theirs: Sequence[str]) -> list[str]:
        """Never the same as one of the user's."""
        chinese = self._is_chinese(theirs)
        return unique_names((column.heading.in_language(chinese=chinese) for column in self._columns), theirs)

    def cells(self, document: Document, theirs: Sequence[str]) -> list[str]:
        chinese = self._is_chinese(theirs)
        return [column.cell(document, chinese) for column in self._columns]
