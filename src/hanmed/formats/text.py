"""Bytes to text."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from hanmed.core.errors import HanmedError
from hanmed.formats.limits import MAX_LINE_CHARACTERS, check_size

# In order of preference. Left to rank them itself, the library can read valid UTF-8 as GB18030.
_ENCODINGS = ["utf_8", "utf_16", "gb18030"]
_SAMPLE_BYTES = 1 << 20
_SAMPLE_LINES = 50
# A NUL is damage, except as the padding that fixed-width exports leave at the end of a value.
UNDECODED = re.compile(r'[\udc80-\udcff]|^\x00|\x00[^\x00\s,;|"]')


def _match(content: bytes) -> CharsetMatch | None:
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    return None if match is None or ("\0" in (text := str(match)) and UNDECODED.search(text)) else match


def _damaged(path: Path) -> HanmedError:
    return HanmedError(f"{path}: damaged, or not text in UTF-8, GB18030 or UTF-16. Save it as UTF-8.")


def _encoding_of(sample: bytes, path: Path) -> str:
    """That of the sample, or else of most of its lines: a cut character must cost only its own."""
    if match := _match(sample):
        return match.encoding
    lines = islice((line for line in sample.splitlines() if not line.isascii()), _SAMPLE_LINES)
    votes = Counter(match.encoding for match in map(_match, lines) if match)
    if not votes or b"\0" in sample:
        raise _damaged(path)
    return votes.most_common(1)[0][0]


def read_text(path: Path) -> str:
    """A file's text, with its line ends as they were saved: offsets count them."""
    check_size(path)
    if (match := _match(path.read_bytes())) is None:
        raise _damaged(path)
    return str(match).removeprefix("\ufeff")


def read_lines(path: Path) -> Iterator[str]:
    """A file of any size, line by line with its line ends. Bytes that do not decode match UNDECODED."""
    with path.open("rb") as stream:
        sample = stream.read(_SAMPLE_BYTES) + stream.readline(MAX_LINE_CHARACTERS)
        sample += stream.read(len(sample) % 2 * sample.startswith((b"\xff\xfe", b"\xfe\xff")))  # all of a UTF-16 unit
    with path.open(encoding=_encoding_of(sample, path), errors="surrogateescape", newline="") as lines:
        for number, line in enumerate(iter(partial(lines.readline, MAX_LINE_CHARACTERS), ""), 1):
            if len(line) == MAX_LINE_CHARACTERS:
                raise HanmedError(f"{path}, line {number}: over {MAX_LINE_CHARACTERS:,} characters long.")
            yield line.removeprefix("\ufeff")  # files that were joined bring their marks along


def count_lines(path: Path) -> int:
    with path.open("rb") as stream:
        return sum(block.count(b"\n") for block in iter(partial(stream.read, _SAMPLE_BYTES), b""))
