"""Reads this task's TOML files."""

from functools import cache
from pathlib import Path
from typing import Any

from hanmed.core.data_files import read_table


@cache
def vocabulary(name: str) -> dict[str, Any]:
    return read_table(Path(__file__).with_name(f"{name}.toml"))
