"""Cue words are data: a TOML file lists the patterns of each role."""

import re
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path


def cue_patterns(path: Path) -> Callable[..., re.Pattern[str]]:
    """A function from roles to a pattern that matches any of their cues. The file is read on first use."""

    @cache
    def table() -> dict[str, list[str]]:
        return tomllib.loads(path.read_text("utf-8"))

    @cache
    def pattern(*roles: str) -> re.Pattern[str]:
        return re.compile("|".join(cue for role in roles for cue in table()[role]))

    return pattern


pattern = cue_patterns(Path(__file__).with_suffix(".toml"))
