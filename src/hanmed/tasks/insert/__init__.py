"""Package inserts."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from hanmed.context.fields import ROLE
from hanmed.context.reading import Reading
from hanmed.context.task import NEGATED_COLUMN, TaskInContext
from hanmed.core.columns import Column, listing, of_field
from hanmed.core.document import Document
from hanmed.core.schema import Field, Name
from hanmed.core.spans import Span
from hanmed.core.task import Description, Quote
from hanmed.tasks.insert import graph, herbs
from hanmed.tasks.insert.completion import completed, kind_of
from hanmed.tasks.insert.product import name_of, product_of
from hanmed.tasks.insert.schema import KINDS, PRODUCT, SCHEMA


def _with_role(role: str, document: Document) -> Iterator[str]:
    return (e.value for e in document.entities if e.attributes.get("role") == role and not e.attributes.get("negated"))


def _of_product(field: Field) -> Column:
    return of_field(field, lambda document: [(document.values.get("product") or {}).get(field.key)])


def _formula(document: Document) -> Iterator[str]:
    """Each ingredient by its standard name: 莱菔子(炒)50g."""
    first: dict[str, dict[str, Any]] = {}
    for entity in graph.ingredients(document):
        first.setdefault(entity.attributes["name"], entity.attributes)
    for own in first.values():
        yield own["name"] + (f"({own['processing']})" if own.get("processing") else "") + (own.get("amount") or "")


def _own_names(spans: list[Span], reading: Reading) -> set[str]:
    """The product's name and ingredients, with or without their salt or form."""
    own = {reading.text[s.start : s.end] for s in spans if reading.section_at(s.start).kind in ("name", "ingredients")}
    own |= {reading.text[slice(*name)]} if (name := name_of(reading)) else set()
    whole = "\n".join(own)
    drugs = {reading.text[span.start : span.end] for span in spans if KINDS.get(span.label) == "drug"}
    return {drug for drug in drugs if drug in whole}


class Insert(TaskInContext):
    rules = ("lists",)
    known_labels = ("SYNDROME", "SYMPTOM", "DISEASE", "DISEASE_GROUP", "FOOD", "DRUG_GROUP", "DRUG")
    exports = {"graph": graph.tables}  # noqa: RUF012

    def choose(self, spans: list[Span], reading: Reading, rules: Sequence[str]) -> list[Span]:
        return completed(spans, reading, self.known) if "lists" in rules else spans

    def describe(self, spans: list[Span], reading: Reading) -> Description:
        if not spans:
            return Description([])
        kinds = [kind_of(span, reading) for span in spans]
        attributes: list[dict[str, Any]] = [{"negated": own.negated} for own in reading.assertions(spans)]
        own_names = _own_names(spans, reading)
        for span, own, kind, role in zip(spans, attributes, kinds, reading.roles(spans, kinds), strict=True):
            if kind == "drug":  # in 本品与华法林合用, the product is no interaction of its own
                is_own = role == "interaction" and reading.text[span.start : span.end] in own_names
                own |= {"role": None if is_own else role, "negated": own["negated"] and not role}
            elif kind:
                own["role"] = role
            if span.label == "DRUG_INGREDIENT":
                own |= herbs.attributes_of(reading.text, span.start, span.end)
        return Description(attributes)

    def quoted_values(self, reading: Reading, quote: Quote) -> dict[str, Any]:
        return {"product": product_of(reading, quote)}

    def columns(self) -> list[Column]:
        by_role = (listing(Name(role, name.zh), partial(_with_role, role)) for role, name in ROLE.choices.items())
        of_product = (_of_product(field) for field in PRODUCT if field.is_brief)
        return [*by_role, NEGATED_COLUMN, *of_product, listing(Name("formula", "组成"), _formula)]


TASK = Insert("tcm", SCHEMA, Path(__file__).with_name("lexicon.toml"))
