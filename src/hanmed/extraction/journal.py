"""Results saved as they come, so that a job stopped at any moment can go on from where it was."""

import hashlib
import json
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from types import TracebackType

from hanmed.atomic import make_work_folder
from hanmed.core.document import Document
from hanmed.formats.values import encoded

_SECONDS_BETWEEN_SAVES = 1.0


class Journal:
    """A private folder beside the output, kept only if the job is stopped with results in it.

    Each saved result has a digest of its text and of `job`, which names the model and its settings.
    So a changed input or model is simply extracted again, and a stale result is never used.
    """

    def __init__(self, output: Path, job: str, *, resume: bool) -> None:
        self.folder = output.resolve().with_name(f".{output.resolve().name}.partial")
        self._path, self._resume = self.folder / "results", resume
        self._job = hashlib.sha256(job.encode("utf-8", "replace")).digest()
        self.resumed = 0

    def __enter__(self) -> "Journal":
        if self.folder.exists() and not self._resume:
            shutil.rmtree(self.folder)
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        make_work_folder(self.folder)
        for draft in filter(Path.is_dir, list(self.folder.iterdir())):  # of a run that was killed
            shutil.rmtree(draft)
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        if error is None or not self.has_results:
            shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def has_results(self) -> bool:
        return self._path.exists()

    def _digest(self, document: Document) -> str:
        return hashlib.blake2b(
            f"{document.gap}{document.text}".encode("utf-8", "surrogatepass"), digest_size=12, key=self._job
        ).hexdigest()

    def _restored(self, line: bytes, document: Document) -> Document | None:
        try:
            digest, result = json.loads(line)
        except ValueError:  # the line that was being written
            return None
        if digest != self._digest(document) or not line.endswith(b"\n"):
            return None
        return document.with_result(result)

    def results(
        self, documents: Iterable[Document], extract: Callable[[Iterable[Document]], Iterator[Document]]
    ) -> Iterator[Document]:
        """The saved result for as long as there is one, and then what `extract` makes of the rest."""
        remaining = iter(documents)
        if self.has_results:
            with self._path.open("r+b") as saved:
                for document in remaining:
                    at = saved.tell()
                    if not (restored := self._restored(saved.readline(), document)):
                        saved.truncate(at)
                        remaining = chain([document], remaining)
                        break
                    self.resumed += 1
                    yield restored
        due, unsaved = time.monotonic() + _SECONDS_BETWEEN_SAVES, []
        for result in extract(remaining):
            unsaved.append([self._digest(result), result.result()])
            if time.monotonic() > due:
                with self._path.open("ab") as stream:
                    stream.writelines(encoded(entry) + b"\n" for entry in unsaved)
                due, unsaved = time.monotonic() + _SECONDS_BETWEEN_SAVES, []
            yield result
