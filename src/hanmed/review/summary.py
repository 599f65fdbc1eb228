"""The counts behind a batch's charts, kept up to date as records are added and corrected."""

import sqlite3

from hanmed.core.task import STATUS_CHART, TYPES_CHART, Totals
from hanmed.review.batches import Batch
from hanmed.review.database import Database

_BARS = 15


def add(db: sqlite3.Connection, batch: int, totals: Totals) -> None:
    db.executemany(
        "INSERT INTO totals VALUES (?, ?, ?, ?) "
        "ON CONFLICT (batch, chart, value) DO UPDATE SET count = count + excluded.count",
        [(batch, chart, value.encode("utf-8", "replace").decode(), n) for (chart, value), n in totals.items() if n],
    )


def charts(database: Database, batch: Batch) -> dict[str, list[tuple[str, int]]]:
    """Each chart's longest bars. Some come in an order of their own."""
    query = "SELECT value, count FROM totals WHERE batch = ? AND chart = ? AND count ORDER BY count DESC, value LIMIT ?"
    with database.transaction() as db:
        found = {
            chart: dict(db.execute(query, (batch.id, chart, _BARS)).fetchall())
            for chart in (STATUS_CHART, TYPES_CHART, *batch.labels)
        }
    for chart, order in batch.steps.chart_orders.items():
        if found.get(chart):
            found[chart] = dict.fromkeys(order, 0) | found[chart]
    return {chart: list(bars.items()) for chart, bars in found.items() if bars}
