"""Arrow's times as Python's, without pandas, which would otherwise be needed for nanoseconds."""

from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import pyarrow as pa


class Nanoseconds(str):
    """A time that is finer than Python's, as text. `ticks` is what Arrow stores."""

    ticks: int


def _has_zone(name: str) -> bool:
    try:
        return name.startswith(("+", "-")) or bool(ZoneInfo(name))
    except (ValueError, ZoneInfoNotFoundError):
        return False


def _coarser(kind: Any) -> Any:
    """The type with microseconds for nanoseconds, and UTC for a zone that this machine does not know."""
    if pa.types.is_timestamp(kind):
        return pa.timestamp(
            "us" if kind.unit == "ns" else kind.unit, kind.tz if not kind.tz or _has_zone(kind.tz) else "+00:00"
        )
    if kind in (pa.time64("ns"), pa.duration("ns")):
        return pa.time64("us") if pa.types.is_time(kind) else pa.duration("us")
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_coarser(field.type)) for field in kind])
    if pa.types.is_list(kind):
        return pa.list_(kind.value_field.with_type(_coarser(kind.value_type)))
    return kind


def _exact(value: Any, count: int | None) -> Any:
    if count is None or not count % 1000:
        return value
    text = str(value) if not hasattr(value, "isoformat") else value.isoformat(timespec="microseconds")
    whole, _, rest = text.partition(".")
    exact = Nanoseconds(f"{whole}.{rest[:6]:0<6}{count % 1000:03}{rest[6:]}")
    exact.ticks = count
    return exact


def values_of(column: Any) -> list[Any]:
    kind = _coarser(column.type)
    values: list[Any] = (column if kind == column.type else column.cast(kind, safe=False)).to_pylist(
        maps_as_pydicts="lossy"
    )
    if getattr(column.type, "unit", None) == "ns":
        return list(map(_exact, values, column.cast(pa.int64()).to_pylist()))
    return values
