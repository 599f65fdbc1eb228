"""A self-contained HTML page with the entities highlighted."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import pairwise

from hanmed.core.document import Document, Entity
from hanmed.core.schema import Schema
from hanmed.formats.order import Order
from hanmed.formats.tables.sheet import Row
from hanmed.formats.values import spelt

_HEAD = """<!doctype html>
<html lang="zh"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>hanmed</title>
<style>
body { font: 16px/1.9 system-ui, sans-serif; color: #1c2733; background: #f3f5f7; max-width: 56rem; margin: 2rem auto; }
article { background: #fff; border-radius: 8px; margin: 1rem; padding: .8rem 1.4rem; border-left: 5px solid #cfd8e0;
  content-visibility: auto; contain-intrinsic-size: auto 14rem; }
article.review { border-color: #e6a700; }
header, dt { color: #5b6b7a; font-size: 14px; }
header span { margin-right: 1.2em; }
p { white-space: pre-wrap; overflow-wrap: anywhere; margin: .4em 0; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1.2em; align-items: baseline; margin: .4em 0; }
dd { margin: 0; }
mark { background: hsl(var(--hue) 75% 86%); color: inherit; border-radius: 4px; padding: 1px 3px; }
</style>
"""


def _opening(label: str, hues: dict[str, int], title: str = "") -> str:
    return f'<mark style="--hue:{hues.get(label, 0)}" title="{escape(title or label)}">'


def _highlighted(document: Document, hues: dict[str, int]) -> Iterator[str]:
    """Between one entity's edge and the next, the text is within the marks of all that cover it."""
    starting: dict[int, list[Entity]] = {}
    for entity in sorted(document.entities, key=lambda entity: -entity.end):
        starting.setdefault(entity.start, []).append(entity)
    covering: list[Entity] = []
    for start, end in pairwise(sorted({0, len(document.text), *starting, *(e.end for e in document.entities)})):
        covering = [entity for entity in covering if entity.end > start] + starting.get(start, [])
        for entity in covering:
            details = (
                f"{key}: {value}" for key, value in {"score": entity.score, **entity.attributes}.items() if value
            )
            yield _opening(entity.label, hues, "\n".join([entity.label, *details]))
        yield escape(document.text[start:end]) + "</mark>" * len(covering)


def _article(document: Document, hues: dict[str, int], schema: Schema) -> Iterator[str]:
    hidden = document.origin.hidden_headings if isinstance(document.origin, Row) else ()
    facts = [f"#{document.id}"]
    facts += (
        f"{key}: {spelt(value)}" for key, value in document.meta.items() if value is not None and key not in hidden
    )
    if document.status:
        facts.append(f"status: {document.status}")
    if document.needs_review:
        facts += ["需复核 needs review", *dict.fromkeys(f"{own.zh} {own.en}" for own in document.review_reasons)]
    yield "<article class=review><header>" if document.needs_review else "<article><header>"
    yield "".join(f"<span>{escape(fact)}</span>" for fact in facts) + "</header><p>"
    yield from _highlighted(document, hues)
    yield "</p><dl>"
    for label, values in document.fields.items():
        marks = " ".join(f"{_opening(label, hues)}{escape(value)}</mark>" for value in values)
        yield f"<dt>{escape(schema.chinese_name(label))}</dt><dd>{marks}</dd>"
    for field in schema.values:
        for line in field.lines(document.values.get(field.key), chinese=True):
            yield f"<dt>{escape(field.name.zh)}</dt><dd>{escape(line)}</dd>"
    yield "</dl></article>\n"


def write(documents: Iterable[Document], order: Order) -> None:
    # The golden angle keeps the hues apart.
    hues = {label: (150 + 137 * number) % 360 for number, label in enumerate(order.labels)}
    with order.path.open("w", encoding="utf-8", errors="replace", newline="\n") as stream:
        stream.write(_HEAD)
        for document in documents:
            stream.writelines(_article(document, hues, order.task.schema))
