"""Output that appears whole or not at all."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_PREFIX = ".hanmed-"


@contextmanager
def staged(target: Path, within: Path | None = None) -> Iterator[Path]:
    """Yield a path to build a file or folder at; it becomes `target` only if the block succeeds.

    The path's parent is private scratch space on the target's disk, removed afterwards. It is made beside
    the target, or `within` a folder there.
    """
    place = target.resolve()
    place.parent.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(
            prefix=_PREFIX, dir=within or place.parent, ignore_cleanup_errors=True
        ) as scratch:
            draft = Path(scratch, "draft" + place.suffix)
            yield draft
            if place.exists():
                # Whoever restricted a file of patients' records expects it to stay restricted.
                shutil.copymode(place, draft)
            if draft.is_dir() and place.is_dir():
                place.rename(Path(scratch, "replaced"))
            draft.replace(place)
    except OSError as error:
        if error.errno and _PREFIX in str(error.filename or _PREFIX):  # name what the user knows
            raise OSError(error.errno, error.strerror, str(target)) from error
        raise
