"""Output that appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a path to build a file or folder at; it becomes `target` only if the block succeeds.

    The path's parent is private scratch space on the target's disk, removed afterwards.
    """
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".hanmed-", dir=target.parent) as scratch:
        draft = Path(scratch, "draft" + target.suffix)
        yield draft
        if target.exists():
            # Whoever restricted a file of patients' records expects it to stay restricted.
            shutil.copymode(target, draft)
        if draft.is_dir() and target.is_dir():
            target.rename(Path(scratch, "replaced"))
        os.replace(draft, target)  # noqa: PTH105
