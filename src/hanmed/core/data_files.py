"""Reads the TOML files that ship with hanmed."""

from pathlib import Path
from typing import Any

import tomli  # the standard library's parser, compiled: the vocabularies are a tenth of a cold start otherwise


def read_table(path: Path) -> dict[str, Any]:
    return tomli.loads(path.read_text("utf-8"))
