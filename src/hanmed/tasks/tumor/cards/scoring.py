"""Scores report cards against gold of the form {"text": ..., "want": {"icd10": ["C16.3"], ...}}."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from hanmed.core.document import Document
from hanmed.core.task import WANT

_ORGANS = ("淋巴结", "肺", "肝", "骨", "脑", "胸膜", "腹膜", "肾上腺")


def _given(document: Document, key: str) -> list[Any]:
    tumors = document.values["tumors"]
    match key:
        case "status":
            return [document.status]
        case "metastatic_organs":
            return [own["organ"] for tumor in tumors for own in tumor["metastases"]]
        case "nodes":
            return [[tumor["nodes_positive"], tumor["nodes_examined"]] for tumor in tumors if tumor["nodes_examined"]]
        case "biomarkers":
            return [[own["name"].replace("-", ""), own["result"]] for tumor in tumors for own in tumor["biomarkers"]]
    return [tumor[key] for tumor in tumors if tumor.get(key) not in (None, [])]


def _item(key: str, value: Any, wanted: Sequence[Any]) -> Hashable:
    match key:
        case "icd10":  # a gold code of three characters judges the category alone
            return str(value[:3] if value[:3] in wanted else value)
        case "morphology":
            return "8010/3" if value == "8000/3" else str(value)
        case "metastatic_organs":
            return "脑" if value == "脑膜" else value if value in _ORGANS else "其他"
        case "size_mm":
            return tuple(sorted(round(float(number), 1) for number in value))
    return str(value).lower()


def compared(want: Mapping[str, Sequence[Any]], document: Document) -> dict[str, tuple[set[Any], set[Any]]]:
    """For each key of the gold, the wanted and the given set."""

    def items(key: str, values: Iterable[Any]) -> set[Any]:
        return {_item(key, value, want[key]) for value in values}

    sets = {key: (items(key, wanted), items(key, _given(document, key))) for key, wanted in want.items()}
    if "icd10" in sets:
        sets["category"] = ({code[:3] for code in sets["icd10"][0]}, {code[:3] for code in sets["icd10"][1]})
    return sets


def is_right(want: Mapping[str, Sequence[Any]], document: Document) -> bool:
    codes = _given(document, "icd10")
    return all(wanted == given for wanted, given in compared(want, document).values()) and len(codes) == len(set(codes))


def score(gold: Sequence[Document], predicted: Sequence[Document]) -> dict[str, float]:
    """Each key's F1, and the shares of records that are wholly right, unflagged, and right among the unflagged."""
    hits, items, records = Counter[str](), Counter[str](), Counter[str]()
    for record, document in zip(gold, predicted, strict=True):
        for key, (wanted, given) in compared(record.meta[WANT], document).items():
            hits[key] += 2 * len(wanted & given)
            items[key] += len(wanted) + len(given)
        right, unflagged = is_right(record.meta[WANT], document), not document.needs_review
        records.update(right=right, unflagged=unflagged, both=right and unflagged)
    shares = {key: hits[key] / items[key] for key in items if items[key]}
    shares |= {name: records[name] / len(gold) for name in ("right", "unflagged")}
    shares["unflagged_right"] = records["both"] / max(records["unflagged"], 1)
    return {name: round(100 * share, 1) for name, share in shares.items()}
