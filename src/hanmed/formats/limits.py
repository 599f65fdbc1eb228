"""The most that hanmed reads, well above real use. docs/formats.md states them."""

import zipfile
from pathlib import Path

from hanmed.core.errors import HanmedError

MAX_LINE_CHARACTERS = 100_000_000  # the longest record, with every character escaped
MAX_WHOLE_FILE_BYTES = 256 << 20  # for the formats that cannot be streamed
MAX_UNPACKED_BYTES = 2 << 30
MAX_SHEET_CELLS = 50_000_000
MAX_NESTING = 64


def check_size(path: Path) -> None:
    if path.stat().st_size > MAX_WHOLE_FILE_BYTES:
        raise HanmedError(f"{path}: over 256 MiB, the limit for this format. Split it, or use CSV or JSON Lines.")


def check_unpacked_size(path: Path, limit: int = MAX_UNPACKED_BYTES) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > limit:
            raise HanmedError(f"{path}: unpacks to more than {limit >> 20:,} MiB. Split it into smaller files.")
