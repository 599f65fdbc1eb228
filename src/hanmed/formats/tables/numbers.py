"""A number as its user sees it, where a number format makes it an id."""

import re
from decimal import Decimal
from functools import lru_cache

_TOKEN = re.compile(r'"([^"]*)"|\\(.)|(_.|\[[^\]]*\])|(.)')
_NO_ID = re.compile(r"[.,%/?@*¥￥$]|[ymdhsegYMDHSEG]")


@lru_cache(maxsize=1024)
def id_pattern(number_format: str) -> list[str] | None:
    """The parts of a format such as 000000 or "ZY"0000, in which 0 and # are digits. None for any other format."""
    parts = []
    for literal, escaped, _, code in _TOKEN.findall(number_format.partition(";")[0]):
        if _NO_ID.match(code) or (literal or escaped) in ("¥", "￥", "$"):
            return None
        parts += [code] if code in ("0", "#") else [f"'{literal}{escaped}{code}"] if literal or escaped or code else []
    has_prefix = bool(parts) and parts[0][1:].isalpha() and ("0" in parts or "#" in parts)
    return parts if parts.count("0") > 1 or has_prefix else None


def as_shown(value: float, number_format: str = "") -> float | str:
    """Excel has only floats, but a record number is 123 or 000123, and not 123.0."""
    if not float(value).is_integer() or abs(value) >= 1e21:
        return value
    if value < 0 or not (parts := id_pattern(number_format)):
        return int(value) if abs(value) < 1e15 else f"{Decimal(f'{value:.15g}'):f}"  # Excel keeps 15 digits
    digits, shown = list(str(as_shown(value))), []
    first = min(at for at, part in enumerate(parts) if part in ("0", "#"))
    for at, part in reversed(list(enumerate(parts))):
        if part.startswith("'"):
            shown.append(part[1:])
        else:
            shown.append(digits.pop() if digits else part.strip("#"))
            shown.extend(reversed(digits) if at == first else ())
    return "".join(reversed(shown)).strip()
