"""Package inserts as a knowledge graph: nodes.csv and edges.csv for `neo4j-admin database import`."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator

from hanmed.context.boundaries import Units
from hanmed.context.sections import kind_of_column, kind_of_heading
from hanmed.core.document import Document, Entity
from hanmed.core.task import Table

_APPROVAL = re.compile(r"国药[准试]字 ?[A-Z]{1,2} ?\d{8}")
_NAMES = ("名称", "name", "product")
_CONDITIONS = ("DISEASE", "DISEASE_GROUP", "SYMPTOM", "SYNDROME")
_DRUGS = ("DRUG", "DRUG_GROUP", "DRUG_INGREDIENT")
_IS_ADVISED = re.compile("(?<![不忌])(?:宜|多[吃食饮])[^,。;，；忌禁勿不]{0,6}$")  # 饮食宜清淡
_OF_LABEL = {
    "DRUG_EFFICACY": "HAS_EFFICACY",
    "DRUG_TASTE": "HAS_TASTE",
    "DRUG_DOSAGE": "HAS_FORM",
}
_OF_ROLE = {
    "indication": "TREATS",
    "contraindication": "CONTRAINDICATED_IN",
    "caution": "USE_WITH_CAUTION_IN",
    "adverse_reaction": "MAY_CAUSE",
    "interaction": "INTERACTS_WITH",
    "excipient": "HAS_EXCIPIENT",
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


def _product(document: Document) -> tuple[str, str]:
    """Its name and approval number: from its text, or else from its other columns."""
    product = document.values.get("product") or {}
    cells = {heading: _plain(cell) for heading, cell in document.meta.items() if isinstance(cell, str) and cell.strip()}
    names = (cell for heading, cell in cells.items() if heading.lower() in _NAMES or kind_of_column(heading) == "name")
    numbers = (match[0].replace(" ", "") for cell in cells.values() if (match := _APPROVAL.search(cell)))
    return _plain(product.get("name") or next(names, "")), product.get("approval_number") or next(numbers, "")


def ingredients(document: Document) -> list[Entity]:
    """The product's own: those that its list names, or without a list, those that have no other role."""
    named = [e for e in document.entities if e.label == "DRUG_INGREDIENT" and not e.attributes.get("role")]
    named = [entity for entity in named if "name" in entity.attributes and not entity.attributes.get("negated")]
    sections = (document.values.get("product") or {}).get("sections") or {}
    listed = "\n".join(text for heading, text in sections.items() if kind_of_heading(heading) == "ingredients")
    return [entity for entity in named if entity.text in listed] if listed else named


def _edge_type(entity: Entity, document: Document, own: Collection[int]) -> str | None:
    """None where the insert claims nothing of it."""
    role = entity.attributes.get("role")
    if entity.attributes.get("negated"):
        return None
    if entity.start in own:
        return "CONTAINS"
    if entity.label.startswith("FOOD"):
        is_advised = _IS_ADVISED.search(document.text, max(entity.start - 12, 0), entity.start)
        return "AVOID_WITH" if role in ("contraindication", "caution") and not is_advised else "MENTIONS"
    if entity.label == "PERSON_GROUP" and role == "indication":
        return "INTENDED_FOR"
    return _OF_ROLE.get(role or "") or _OF_LABEL.get(entity.label, "MENTIONS")


def _qualified(document: Document) -> Iterator[tuple[Entity, str]]:
    """Each entity with its node's name. A syndrome and the disease after it are one: 风寒感冒 is not any 感冒."""
    previous = None
    for entity in document.entities:
        name = entity.attributes.get("name") or entity.value
        is_qualified = previous and previous.label == "SYNDROME" and entity.label == "DISEASE"
        if previous and is_qualified and document.text[previous.end : entity.start] in ("", "型", "性"):
            name = document.text[previous.start : entity.end]
        yield entity, _plain(name)
        previous = entity


def tables(documents: Iterable[Document]) -> Iterator[tuple[str, Table]]:
    nodes: dict[str, tuple[str, str, dict[str, None]]] = {}  # by id: the name, approval number and labels

    def node_of(entity: Entity, name: str) -> str:
        """One for 哮喘, whether it was found as a disease or as a symptom."""
        family = "CONDITION" if entity.label in _CONDITIONS else "SUBSTANCE" if entity.label in _DRUGS else entity.label
        nodes.setdefault(f"{family}:{name}", (name, "", {}))[2][entity.label] = None
        return f"{family}:{name}"

    def edges() -> Iterator[list[str]]:
        yield [":START_ID", ":END_ID", ":TYPE", "sentence", "record"]
        for number, document in enumerate(documents, 1):
            name, approval = _product(document)
            product, record = f"Product:{approval or name or number}", _plain(document.id or "")
            nodes.setdefault(product, (name or record, approval, {"Product": None}))
            own, seen = {entity.start for entity in ingredients(document)}, set()
            for (entity, value), sentence in zip(_qualified(document), _sentences(document), strict=True):
                kind = _edge_type(entity, document, own)
                if kind and (value != name or kind == "CONTAINS") and (value, kind) not in seen:
                    seen.add((value, kind))
                    yield [product, node_of(entity, value), kind, sentence, record]

    yield "edges.csv", edges()
    rows = ([id, name, approval, ";".join(labels)] for id, (name, approval, labels) in nodes.items())
    yield "nodes.csv", [["id:ID", "name", "approval", ":LABEL"], *rows]
