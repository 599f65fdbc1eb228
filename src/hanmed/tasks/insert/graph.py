"""Package inserts as a knowledge graph: nodes.csv and edges.csv for `neo4j-admin database import`."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from hanmed.context.boundaries import Units
from hanmed.core.document import Document, Entity
from hanmed.core.task import Table

_APPROVAL = re.compile(r"国药[准试]字 ?[A-Z]{1,2} ?\d{8}")
_NAME = re.compile(r"【(?:药品|通用|药品通用)名称?】\s*(?:通用名称?:)?\s*([^\s【】]+)|通用名称?:\s*([^\s【】]+)")
_WARNING = re.compile("同时|[同合联并]用|不宜|[禁忌慎]|避免")
_OF_LABEL = {
    "DRUG_INGREDIENT": "CONTAINS",
    "DRUG_EFFICACY": "HAS_EFFICACY",
    "DRUG_TASTE": "HAS_TASTE",
    "DRUG_DOSAGE": "HAS_FORM",
}
_OF_ROLE = {
    "indication": "TREATS",
    "contraindication": "CONTRAINDICATED_IN",
    "caution": "USE_WITH_CAUTION_IN",
    "adverse_reaction": "MAY_CAUSE",
}
_MARKS = str.maketrans("；！，：（）？\n\r\t\u3000", ";!,:()?    ")  # as a view folds them, but one for one
_LONGEST_HEADING = 18


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _sentences(document: Document) -> Iterator[str]:
    """The one around each entity, on one line: the importer takes no line breaks by default."""
    folded = document.text.translate(_MARKS)
    lines = Units(folded, "line")
    for entity in document.entities:
        start, end = lines.around(entity.start, entity.end)
        heading = folded.rfind("【", max(start - _LONGEST_HEADING, 0), start) if folded.endswith("】", 0, start) else -1
        yield " ".join(document.text[start if heading < 0 else heading : end].split())


def _edge_type(entity: Entity, sentence: str) -> str:
    role = entity.attributes.get("role")
    # In 不宜同时服用藜芦, the herb is no ingredient of this product.
    if entity.label in ("DRUG", "DRUG_GROUP", "DRUG_INGREDIENT") and _WARNING.search(sentence):
        return "AVOID_WITH"
    if entity.label.startswith("FOOD") and role in ("contraindication", "caution"):
        return "AVOID_WITH"
    if entity.label == "PERSON_GROUP" and role == "indication":
        return "INTENDED_FOR"
    return _OF_ROLE.get(role or "") or _OF_LABEL.get(entity.label, "MENTIONS")


def tables(documents: Iterable[Document]) -> Iterator[tuple[str, Table]]:
    nodes: dict[str, list[str]] = {}

    def edges() -> Iterator[list[str]]:
        yield [":START_ID", ":END_ID", ":TYPE", "sentence", "record"]
        for number, document in enumerate(documents, 1):
            text = _plain(" ".join([document.text, *(v for v in document.meta.values() if isinstance(v, str))]))
            approval = match[0].replace(" ", "") if (match := _APPROVAL.search(text)) else ""
            name = match[1] or match[2] if (match := _NAME.search(text)) else ""
            product = f"Product:{approval or number}"
            record = _plain(document.id or "")
            nodes.setdefault(product, [product, name or record, approval, "Product"])
            seen = set()
            for entity, sentence in zip(document.entities, _sentences(document), strict=True):
                value = _plain(entity.attributes.get("name") or entity.value)
                node, kind = f"{entity.label}:{value}", _edge_type(entity, sentence)
                if not entity.attributes.get("negated") and value != name and (node, kind) not in seen:
                    seen.add((node, kind))
                    nodes.setdefault(node, [node, value, "", entity.label])
                    yield [product, node, kind, sentence, record]

    yield "edges.csv", edges()
    yield "nodes.csv", [["id:ID", "name", "approval", ":LABEL"], *nodes.values()]
