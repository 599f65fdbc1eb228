"""Keeps an output from being more readable than the files that it was made from."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path


def _closed_to(path: Path, needed: int, group: int) -> int:
    """The permission bits that an output of this `group` must lack, because `path` denies `needed` to those users."""
    about = path.stat()
    others_may, group_may = about.st_mode & needed, about.st_mode & (needed << 3)
    if about.st_gid != group:
        group_may = others_may
    return (0 if others_may else stat.S_IRWXO) | (0 if group_may else stat.S_IRWXG)


def narrow_access(draft: Path, place: Path, sources: Sequence[Path]) -> None:
    """Close `draft`, which will stand at `place`, to whoever cannot read one of the sources or enter its folders."""
    if os.name == "nt":  # it inherits its folder's access list
        return
    about, closed = draft.stat(), 0
    files = [source.resolve() for source in sources if source.exists()]
    for file in files:
        closed |= _closed_to(file, stat.S_IROTH, about.st_gid)
    for folder in {folder for file in files for folder in file.parents} - set(place.parents):
        closed |= _closed_to(folder, stat.S_IXOTH, about.st_gid)
    if about.st_mode & closed:
        for path in [draft, *draft.glob("*")]:
            path.chmod(stat.S_IMODE(path.stat().st_mode) & ~closed)
