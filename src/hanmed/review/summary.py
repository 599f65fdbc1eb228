"""The counts behind a batch's charts, kept up to date as records are added and corrected."""

import sqlite3
from bisect import bisect_left
from collections import Counter

from hanmed.core.document import Document
from hanmed.labels import PRIMARY_SIZE
from hanmed.review.database import Database

Totals = Counter[tuple[str, str]]  # by chart and value. A chart is a label, or one of these two:
STATUS = ":status"
TYPES = ":types"

_SIZE_LIMITS = [10, 20, 30, 50, 70]
_SIZES = ["≤ 10 mm", "10–20 mm", "20–30 mm", "30–50 mm", "50–70 mm", "> 70 mm"]
_BARS = 15


def totals_of(document: Document, task: str | None) -> Totals:
    """A record counts once for each value, however often it names it."""
    if task != "tumor":
        affirmed = {(e.label, e.value) for e in document.entities if not e.attributes.get("negated")}
        return Counter((TYPES, entity.label) for entity in document.entities) + Counter(affirmed)
    values = {(STATUS, document.status or "none")}
    values |= {(e.label, e.attributes.get("organ") or e.value) for e in document.entities if e.label != PRIMARY_SIZE}
    if sizes := [length for entity in document.entities for length in entity.attributes.get("mm") or ()]:
        values.add((PRIMARY_SIZE, _SIZES[bisect_left(_SIZE_LIMITS, max(sizes))]))
    return Counter(values)


def add(db: sqlite3.Connection, batch: int, totals: Totals) -> None:
    db.executemany(
        "INSERT INTO totals VALUES (?, ?, ?, ?) "
        "ON CONFLICT (batch, chart, value) DO UPDATE SET count = count + excluded.count",
        [(batch, chart, value.encode("utf-8", "replace").decode(), n) for (chart, value), n in totals.items() if n],
    )


def charts(database: Database, batch: int, labels: list[str]) -> dict[str, list[tuple[str, int]]]:
    """Each chart's longest bars. Sizes come in their own order."""
    query = "SELECT value, count FROM totals WHERE batch = ? AND chart = ? AND count ORDER BY count DESC, value LIMIT ?"
    with database.transaction() as db:
        found = {chart: dict(db.execute(query, (batch, chart, _BARS)).fetchall()) for chart in (STATUS, TYPES, *labels)}
    if found[STATUS] and found.get(PRIMARY_SIZE):
        found[PRIMARY_SIZE] = dict.fromkeys(_SIZES, 0) | found[PRIMARY_SIZE]
    return {chart: list(bars.items()) for chart, bars in found.items() if bars}
