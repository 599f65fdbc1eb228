"""Results for a person at a terminal: the text with its entities highlighted, and a table."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from hanmed.core.document import Document, Entity
from hanmed.core.schema import Schema

_COLOURS = ["green", "cyan", "magenta", "yellow", "blue", "red"]
_STYLES = [f"{kind} {colour}" for kind in ("bold reverse", "bold underline", "bold") for colour in _COLOURS]
# A record's control characters must not drive the terminal. One for one, so that offsets hold.
_INERT = {code: " " for code in [*range(0x20), *range(0x7F, 0xA0)] if code != ord("\n")}


def _details(entity: Entity, schema: Schema) -> str:
    shown = []
    for key, field in schema.all_attributes.items():
        if (value := entity.attributes.get(key)) and value != entity.text:
            shown.append(key if value is True else f"{field.spelt(value, chinese=False)} {field.unit}".strip())
    return ", ".join(dict.fromkeys(shown)).translate(_INERT)


def write(documents: Iterable[Document], labels: Sequence[str], schema: Schema, console: Console) -> None:
    styles = {label: _STYLES[number % len(_STYLES)] for number, label in enumerate(labels)}
    for document in documents:
        title = Text((document.id or "").translate(_INERT))
        if document.status:
            title.append(f" status: {document.status} ")
        if document.needs_review:
            title.append(" needs review ", "black on yellow")
        console.rule(title, align="left", style="dim")
        text = Text(document.text.translate(_INERT))
        table = Table("Label", "Text", "Offsets", "Score", "", box=box.SIMPLE_HEAD)
        for entity in document.entities:
            text.stylize(styles[entity.label], entity.start, entity.end)
            table.add_row(
                Text.styled(entity.label, styles[entity.label]),
                Text(entity.text.translate(_INERT)),
                f"{entity.start}-{entity.end}",
                f"{entity.score:.2f}",
                Text(_details(entity, schema)),
            )
        console.print(text, soft_wrap=True)
        console.print(table if document.entities else Text("No entities.\n", "dim"))
        lines = [line for field in schema.values for line in field.lines(document.values.get(field.key), chinese=False)]
        for line in [*lines, *dict.fromkeys(reason.en for reason in document.review_reasons)]:
            console.print(Text(line.translate(_INERT)))
