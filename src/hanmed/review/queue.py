"""The records that a reviewer has asked for, a page at a time, flagged ones first."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from hanmed.review import lookups
from hanmed.review.database import Database
from hanmed.review.records import Record, record_of

PAGE = 50
_SHOWN = {"open": "NOT reviewed", "flagged": "flagged AND NOT reviewed", "reviewed": "reviewed", "all": "1"}
_PAST_THE_LAST = 1 << 62


class Listing(BaseModel):
    """A page starts at a record and not at an offset, so reviewing one page never shifts the next."""

    show: Literal["open", "flagged", "reviewed", "all"] = "all"
    search: Annotated[str, Field(max_length=200)] = ""
    bars: Annotated[dict[str, str], Field(max_length=30)] = {}  # one of each of some charts
    past: Annotated[int, Field(ge=1, lt=_PAST_THE_LAST)] | None = None
    backwards: bool = False


def page(database: Database, batch: int, listing: Listing) -> tuple[list[Record], bool]:
    """The records that follow or precede record `past`, and whether more lie beyond."""
    compare, direction = ("<", "DESC") if listing.backwards else (">", "ASC")
    wanted = [("bars", lookups.bar_pattern(*bar)) for bar in listing.bars.items()]
    wanted += [("words", search)] if (search := lookups.folded(listing.search)) else []
    query = (
        "SELECT records.* FROM records INDEXED BY queue CROSS JOIN lookups USING (batch, number) "
        f"WHERE batch = ? AND flagged = ? AND number {compare} ? AND {_SHOWN[listing.show]} "
        + "".join(f"AND instr({column}, ?) " for column, _ in wanted)
        + f"ORDER BY number {direction} LIMIT ?"
    )
    edge = _PAST_THE_LAST if listing.backwards else 0
    starts = dict.fromkeys([0, 1] if listing.backwards else [1, 0], edge)  # by whether they are flagged
    rows: list[Any] = []
    with database.transaction() as db:
        past = db.execute(
            "SELECT flagged FROM records WHERE batch = ? AND number = ?", (batch, listing.past)
        ).fetchone()
        if past and listing.past:
            groups = list(starts)
            starts = dict.fromkeys(groups[groups.index(past[0]) :], edge) | {past[0]: listing.past}
        for flagged, start in starts.items():
            rows += db.execute(query, (batch, flagged, start, *(own for _, own in wanted), PAGE + 1 - len(rows)))
    found = [record_of(row) for row in rows[:PAGE]]
    return found[::-1] if listing.backwards else found, len(rows) > PAGE
