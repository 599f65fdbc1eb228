"""Output that appears whole or not at all, from one job at a time."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from hanmed.access import narrow_access
from hanmed.core.errors import HanmedError

_PREFIX = ".hanmed-"


def make_work_folder(folder: Path) -> None:
    """Private to its owner, except on Windows, where a file would keep that access list when it is moved out."""
    folder.mkdir(mode=0o777 if os.name == "nt" else 0o700, exist_ok=True)


def refuse_read_only(target: Path) -> None:
    if target.exists() and not (target.stat().st_mode & stat.S_IWUSR and os.access(target, os.W_OK)):
        raise HanmedError(f"{target}: read-only, so it is not replaced. Choose another output.")


def refuse_held_open(target: Path) -> None:
    """Windows cannot replace a file that Excel has open. Say so before the work is done, and not after."""
    if os.name == "nt" and target.is_file():
        try:
            target.rename(target)
        except PermissionError:
            raise HanmedError(f"{target}: open in another program. Close it, or choose another output.") from None


@contextmanager
def claimed(target: Path) -> Iterator[None]:
    """Refuse every other job on this output while the block lasts. A killed job's claim ends with it."""
    from filelock import FileLock, Timeout  # slow to import

    place = target.resolve()
    path = place.with_name(f".{place.name}.lock")
    lock = FileLock(path, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise HanmedError(f"{target}: another job is writing it. Wait for that, or choose another output.") from None
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from error
    try:
        yield
    finally:
        with suppress(OSError):  # on Windows, the release removes it
            path.unlink()
        lock.release()


def _move_into_place(draft: Path, place: Path) -> None:
    if not (draft.is_dir() and place.is_dir()):
        draft.replace(place)
        return
    # No system replaces a folder in one step. The old one waits beside its place, where no clean-up reaches it.
    old = place.with_name(f"{place.name}.replaced-{secrets.token_hex(4)}")
    place.rename(old)
    try:
        draft.rename(place)
    except BaseException:
        old.rename(place)
        raise
    shutil.rmtree(old, ignore_errors=True)


@contextmanager
def staged(target: Path, within: Path | None = None, *, sources: Sequence[Path] = ()) -> Iterator[Path]:
    """Yield a path to build a file or folder at; it becomes `target` only if the block succeeds.

    The path's parent is scratch space on the target's disk, removed afterwards. It is made beside the target, or
    `within` a folder there. The target is no more readable than its `sources`, or than the file that it replaces.
    """
    refuse_read_only(target)
    place = target.resolve()
    place.parent.mkdir(parents=True, exist_ok=True)
    scratch = (within or place.parent) / f"{_PREFIX}{secrets.token_hex(4)}"
    draft = scratch / f"draft{place.suffix}"
    try:
        make_work_folder(scratch)
        yield draft
        if place.exists():
            shutil.copymode(place, draft)
        narrow_access(draft, place, sources)
        _move_into_place(draft, place)
    except OSError as error:
        if error.errno and _PREFIX in str(error.filename or _PREFIX):  # name what the user knows
            raise OSError(error.errno, error.strerror, str(target)) from error
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
