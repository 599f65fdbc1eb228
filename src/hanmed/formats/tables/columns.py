"""The columns that results add to a table."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from hanmed.core.document import Document, Entity
from hanmed.formats.tables.sheet import HAN, unique_names
from hanmed.labels import METASTATIC_SITE, PRIMARY_SITE, TASK_LABELS, chinese_names

IN_CHINESE = {
    "malignant": "恶性",
    "suspected": "疑似",
    "treated": "治疗后",
    "none": "无",
    "unread": "未读取",
    "definite": "明确",
    "left": "左",
    "right": "右",
    "bilateral": "双侧",
    "yes": "是",
    "no": "否",
}


class _Column(NamedTuple):
    english: str
    chinese: str
    values: Callable[[Document], Iterable[str]]
    is_coded: bool = False  # its values are our own words, to be translated


def _field(label: str, chinese: str) -> _Column:
    return _Column(label, chinese, lambda document: document.fields.get(label, ()))


def _of_primaries(key: str, chinese: str, *, is_coded: bool = False) -> _Column:
    """A value for each primary site, with - for none, so that these columns line up."""

    def values(document: Document) -> list[str]:
        sites = {e.attributes["name"]: e.attributes[key] for e in document.entities if e.label == PRIMARY_SITE}
        return [value or "-" for value in sites.values()] if any(sites.values()) else []

    return _Column(key, chinese, values, is_coded)


def _texts(english: str, chinese: str, test: Callable[[Entity], object]) -> _Column:
    return _Column(english, chinese, lambda document: dict.fromkeys(e.value for e in document.entities if test(e)))


def _role(role: str, chinese: str) -> _Column:
    return _texts(role, chinese, lambda e: e.attributes.get("role") == role and not e.attributes["negated"])


def _sizes(document: Document) -> Iterable[str]:
    sizes = (entity.attributes.get("mm") for entity in document.entities)
    return dict.fromkeys("×".join(f"{number:g}" for number in size) for size in sizes if size)


_STATUS = _Column("status", "状态", lambda document: [document.status or ""], is_coded=True)
_NEGATED = _texts("negated", "否定项", lambda entity: entity.attributes["negated"])
_ATTRIBUTES = {
    "tumor": [
        _STATUS,
        _of_primaries("name", "原发部位规范名"),
        _of_primaries("icd10", "建议ICD-10"),
        _of_primaries("laterality", "侧别", is_coded=True),
        _of_primaries("certainty", "确定性", is_coded=True),
        _Column("mm", "病灶大小(mm)", _sizes),
        _texts(
            "suspected_metastases",
            "疑似转移部位",
            lambda entity: entity.label == METASTATIC_SITE and entity.attributes["certainty"] == "suspected",
        ),
    ],
    "tcm": [
        _role("indication", "适应"),
        _role("contraindication", "禁忌"),
        _role("caution", "慎用"),
        _role("adverse_reaction", "不良反应"),
        _NEGATED,
    ],
    "clinical": [_NEGATED],
}
_REVIEW = _Column("needs_review", "需复核", lambda document: ["yes" if document.needs_review else "no"], is_coded=True)


def are_results(headings: Sequence[object]) -> bool:
    """Whether this header is of a table that hanmed wrote. A registrar's own table may have a 需复核 too."""
    own = {heading.partition(" (")[0] for heading in headings if isinstance(heading, str)}
    if own & {"needs_review", "source_rows", ":START_ID", "id:ID"} or {"来源行", "冲突"} <= own:
        return True
    return "需复核" in own and any(own.issuperset(names.values()) for names in TASK_LABELS.values())


class ResultColumns:
    """A column for each field, then the attributes, then the review flag, in the language of the user's headings.

    Gold that is being converted is not `of_results`, and gets only its fields.
    """

    def __init__(self, labels: Sequence[str], task: str | None, *, of_results: bool = True) -> None:
        fields = [_field(label, chinese_names(task).get(label, label)) for label in labels]
        self.of_results = of_results
        attributes = _ATTRIBUTES.get(task or "", [])
        status = [] if _STATUS in attributes else [_STATUS]
        self._columns = [*fields, *attributes, _REVIEW, *status] if of_results else fields

    def headings(self, theirs: Sequence[str]) -> list[str]:
        """Never the same as one of the user's."""
        chinese = HAN.search("".join(theirs))
        return unique_names((column.chinese if chinese else column.english for column in self._columns), theirs)

    def cells(self, document: Document, theirs: Sequence[str]) -> list[str]:
        words = IN_CHINESE if HAN.search("".join(theirs)) else {}
        return [
            ",".join(words.get(value, value) if column.is_coded else value for value in column.values(document))
            for column in self._columns
        ]
