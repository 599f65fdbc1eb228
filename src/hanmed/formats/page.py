"""A self-contained HTML page with the entities highlighted."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path

from hanmed.core.document import Document, flat_entities
from hanmed.formats.records import spelt
from hanmed.formats.tables.sheet import Row
from hanmed.labels import chinese_names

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


def _article(document: Document, hues: dict[str, int], names: dict[str, str]) -> Iterator[str]:
    def mark(text: str, label: str, title: str = "") -> str:
        return f'<mark style="--hue:{hues.get(label, 0)}" title="{escape(title or label)}">{escape(text)}</mark>'

    hidden = document.origin.hidden_headings if isinstance(document.origin, Row) else ()
    facts = [
        f"#{document.id}",
        *(f"{key}: {spelt(value)}" for key, value in document.meta.items() if value is not None and key not in hidden),
    ]
    facts += [f"status: {document.status}"] * bool(document.status) + ["需复核 needs review"] * document.needs_review
    yield f"<article{' class=review' * document.needs_review}><header>"
    yield "".join(f"<span>{escape(fact)}</span>" for fact in facts) + "</header><p>"
    at = 0
    for entity in flat_entities(document.entities):
        details = {"score": entity.score, **entity.attributes}
        title = "\n".join([entity.label, *(f"{key}: {value}" for key, value in details.items() if value)])
        yield escape(document.text[at : entity.start]) + mark(entity.text, entity.label, title)
        at = entity.end
    yield escape(document.text[at:]) + "</p><dl>"
    for label, values in document.fields.items():
        yield f"<dt>{escape(names.get(label, label))}</dt><dd>{' '.join(mark(value, label) for value in values)}</dd>"
    yield "</dl></article>\n"


def write(documents: Iterable[Document], path: Path, labels: Sequence[str], task: str | None) -> None:
    hues = {
        label: (150 + 137 * number) % 360 for number, label in enumerate(labels)
    }  # the golden angle keeps them apart
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as stream:
        stream.write(_HEAD)
        for document in documents:
            stream.writelines(_article(document, hues, chinese_names(task)))
