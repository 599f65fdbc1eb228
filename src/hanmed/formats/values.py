"""A cell's or a record's values as text and as JSON."""

import json
from datetime import date, time
from typing import Any

from python_calamine import CellError


def spelt(value: object) -> str:
    """A table's cell as text."""
    if isinstance(value, CellError):
        return value.value
    return value.isoformat() if isinstance(value, date | time) else str(value)


def encodable(text: str) -> str:
    """With ? for each lone surrogate, which SQLite, Arrow and jieba reject."""
    return text.encode("utf-8", "replace").decode()


def cell_text(value: object) -> str:
    """A value for a table's cell, which can hold a list or an object only as JSON."""
    return json.dumps(value, ensure_ascii=False, default=spelt) if isinstance(value, list | dict) else spelt(value)


_encode = json.JSONEncoder(ensure_ascii=False, default=spelt, check_circular=False).encode


def encoded(value: Any) -> bytes:
    line = _encode(value)
    # Many readers split lines at these too, and a lone surrogate has no UTF-8: escape them.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line.encode("utf-8", "backslashreplace")
