"""The tumour words of cues.toml."""

import re
from functools import cache

from hanmed.tasks.tumor.words.vocabulary import vocabulary


@cache
def pattern(*roles: str) -> re.Pattern[str]:
    """Matches any cue of these roles."""
    return re.compile("|".join(cue for role in roles for cue in vocabulary("cues")[role]))


@cache
def ending(role: str) -> re.Pattern[str]:
    """Matches a cue of this role at the end of a text."""
    return re.compile(f"(?:{pattern(role).pattern})$")
