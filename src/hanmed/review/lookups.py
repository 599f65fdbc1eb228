"""What finds and counts a batch's records: their words, their patients and their bars in the summary."""

import json
import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from hanmed.core.document import Document
from hanmed.core.reasons import Reason
from hanmed.core.task import STATUS_CHART, TYPES_CHART, Task, Totals
from hanmed.formats.tables.cells import heading_key, plain
from hanmed.formats.tables.patients import patient_id
from hanmed.formats.values import encodable, encoded, spelt
from hanmed.review.batches import Batch
from hanmed.review.database import Database

REASONS_CHART = ":reasons"  # each of its bars is a reason's English and Chinese sentence, on two lines
_MOST_BARS = 100


def folded(text: str) -> str:
    """As a search compares it: whatever its width, case, spaces or wraps."""
    return encodable(plain(text))


def patient_of(meta: Mapping[str, Any], column: str | None) -> str:
    if not column or column in meta:
        return encodable(patient_id(meta.get(column or "")))
    return next((patient_of(meta, key) for key in meta if heading_key(key) == heading_key(column)), "")


def totals_of(document: Document, reasons: Sequence[Reason], task: Task) -> Totals:
    totals = task.totals(document)
    totals.update({(REASONS_CHART, f"{reason.en}\n{reason.zh}") for reason in reasons})
    return totals


def _bars(totals: Totals) -> str:
    return encoded([[chart, encodable(value), count] for (chart, value), count in totals.items()]).decode()


def bar_pattern(chart: str, value: str) -> str:
    """What the `bars` of a record that counts towards this bar contain."""
    return encoded([chart, value]).decode().removesuffix("]") + ","


def count(db: sqlite3.Connection, batch: int, totals: Totals) -> None:
    db.executemany(
        "INSERT INTO totals VALUES (?, ?, ?, ?) "
        "ON CONFLICT (batch, chart, value) DO UPDATE SET count = count + excluded.count",
        [(batch, chart, encodable(value), n) for (chart, value), n in totals.items() if n],
    )


def add(db: sqlite3.Connection, batch: int, number: int, document: Document, totals: Totals, patient: str) -> None:
    """The caller counts its totals. A search finds its text, its id and its other cells, but no heading."""
    cells = (spelt(cell) for cell in document.meta.values() if not isinstance(cell, list | dict | None))
    words = " ".join(map(folded, (document.id or "", *cells, document.text)))
    db.execute("INSERT INTO lookups VALUES (?, ?, ?, ?, ?)", (batch, number, patient, _bars(totals), words))


def change(db: sqlite3.Connection, batch: int, number: int, totals: Totals) -> None:
    [before] = db.execute("SELECT bars FROM lookups WHERE batch = ? AND number = ?", (batch, number)).fetchone()
    db.execute("UPDATE lookups SET bars = ? WHERE batch = ? AND number = ?", (_bars(totals), batch, number))
    difference = Counter(totals)
    difference.subtract({(chart, value): n for chart, value, n in json.loads(before)})
    count(db, batch, difference)


def charts(database: Database, batch: Batch) -> dict[str, list[tuple[str, int]]]:
    """Each chart's longest bars. Some come in an order of their own."""
    query = "SELECT value, count FROM totals WHERE batch = ? AND chart = ? AND count ORDER BY count DESC, value LIMIT ?"
    with database.transaction() as db:
        found = {
            chart: dict(db.execute(query, (batch.id, chart, _MOST_BARS)).fetchall())
            for chart in (STATUS_CHART, REASONS_CHART, TYPES_CHART, *batch.labels)
        }
    for chart, order in batch.steps.chart_orders.items():
        if found.get(chart):
            found[chart] = dict.fromkeys(order, 0) | found[chart]
    return {chart: list(bars.items()) for chart, bars in found.items() if bars}
