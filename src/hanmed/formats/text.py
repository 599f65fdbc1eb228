"""Bytes to text."""

import math
from pathlib import Path

from charset_normalizer import from_bytes

from hanmed.errors import HanmedError

# In order of preference. Left to rank them itself, the library can read valid UTF-8 as GB18030.
_ENCODINGS = ["utf_8", "utf_16", "gb18030"]


def read_text(path: Path) -> str:
    """A file's text, with its line ends as they were saved: offsets count them."""
    matches = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in (text := str(match)):
        raise HanmedError(f"{path}: damaged, or not text in UTF-8, GB18030 or UTF-16. Save it as UTF-8.")
    return text.removeprefix("\ufeff")
