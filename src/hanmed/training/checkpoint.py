"""The folder beside a run's output in which it keeps what it needs to resume."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.tagging.folder import ModelFolder


def fingerprint(
    settings: Sequence[BaseModel], data: Sequence[Sequence[Document]], models: Sequence[ModelFolder] = ()
) -> str:
    """Equal for runs that would give the same result."""
    digest = hashlib.sha256("".join(part.model_dump_json() for part in settings).encode())
    for model in models:
        digest.update(ascii(model.checksums).encode())
    for documents in data:
        digest.update(ascii([(d.id, d.text, d.entities, d.fields, sorted(d.partial)) for d in documents]).encode())
    return digest.hexdigest()[:12]


def open_checkpoint(output: Path, run: str) -> Path:
    work = output.resolve().with_name(output.resolve().name + ".checkpoint")
    marker = work / f"run-{run}"
    if not marker.exists() and any(path.is_file() for path in work.glob("*/*")):
        raise HanmedError(f"{work}: holds an unfinished run with other settings or data. Delete it, or change -o.")
    work.mkdir(parents=True, exist_ok=True)
    for stale in work.glob("run-*"):
        stale.unlink()
    marker.touch()
    return work
