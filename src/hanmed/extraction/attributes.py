"""The attributes that each task gives its entities."""

from typing import Any

from hanmed.context.description import Description
from hanmed.context.negation import negated
from hanmed.context.roles import HAVE_A_ROLE, roles
from hanmed.extraction.decoding import Span
from hanmed.tumor import registry


def describe(task: str | None, spans: list[Span], text: str) -> Description:
    if task == "tumor":
        return registry.describe(spans, text)
    if task is None or not spans:
        return Description([{} for _ in spans])
    attributes: list[dict[str, Any]] = [{"negated": flag} for flag in negated(spans, text)]
    if task == "tcm" and any(span.label in HAVE_A_ROLE for span in spans):
        for span, own, role in zip(spans, attributes, roles(spans, text), strict=True):
            if span.label in HAVE_A_ROLE:
                own["role"] = role
    return Description(attributes)
