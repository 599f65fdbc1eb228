"""The tumour words of cues.toml."""

import re
import tomllib
from functools import cache
from pathlib import Path

from hanmed.context.reading import Reading


@cache
def _table() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@cache
def pattern(*roles: str) -> re.Pattern[str]:
    """Matches any cue of these roles."""
    return re.compile("|".join(cue for role in roles for cue in _table()[role]))


def affirms(reading: Reading, *roles: str) -> bool:
    """Whether any cue of these roles stands in the text as the patient's own, and undenied."""
    return any(reading.assertion(*cue.span()).holds for cue in pattern(*roles).finditer(reading.text))
