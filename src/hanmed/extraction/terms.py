"""A user's own terms, which force, block and rename entities without training."""

import re
import tomllib
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hanmed.core.errors import HanmedError
from hanmed.core.spans import Span, in_text_order
from hanmed.core.view import Vocabulary
from hanmed.formats.text import read_text
from hanmed.tagging.folder import Manifest

TermsSource = str | Path | Mapping[str, Any]


class Terms:
    """Terms match as the model reads: whatever their width, case or script."""

    def __init__(self, source: TermsSource, manifest: Manifest, vocabulary: Vocabulary) -> None:
        self._place = "terms" if isinstance(source, Mapping) else str(source)
        self._vocabulary = vocabulary
        self._labels = {label: label for label in manifest.labels}
        self._labels |= {manifest.task.schema.chinese_name(label): label for label in manifest.labels}
        self._may_nest = manifest.nested
        try:
            table = source if isinstance(source, Mapping) else tomllib.loads(read_text(Path(source)))
        except tomllib.TOMLDecodeError as error:
            raise HanmedError(f"{source}: not valid TOML: {error}. Chinese keys need quotation marks.") from None
        for name, section in table.items():
            if name not in ("force", "block", "rename") or not isinstance(section, Mapping):
                raise HanmedError(f"{self._place}: {name} is not one of the tables [force], [block] and [rename].")

        self.table = table
        self._blocked = set(self._listed(table.get("block", {})))
        self._forced: dict[str, str] = {}
        for label, term in self._listed(table.get("force", {})):
            if self._forced.setdefault(term, label) != label or (label, term) in self._blocked:
                raise HanmedError(f"{self._place}: {term} is forced as {label}, and also blocked or forced as another.")
        self._pattern = re.compile("|".join(map(re.escape, sorted(self._forced, key=len, reverse=True))) or "(?!)")
        self.names = {self._folded(term): name for term, name in table.get("rename", {}).items()}
        if not all(isinstance(name, str) and name for name in self.names.values()):
            raise HanmedError(f'{self._place}: each line of [rename] must be like "左乳" = "左侧乳腺".')
        self.identity = repr((sorted(self._blocked), self._forced, self.names))

    def _folded(self, term: object) -> str:
        if not (isinstance(term, str) and (folded := self._vocabulary.view(term).text)):
            raise HanmedError(f"{self._place}: {term!r} is not a term.")
        return folded

    def _listed(self, section: Mapping[str, Any]) -> list[tuple[str, str]]:
        if unknown := [name for name in section if name not in self._labels]:
            known = ", ".join(dict.fromkeys(self._labels.values()))
            raise HanmedError(f"{self._place}: the model has no label {unknown[0]}. Its labels are {known}.")
        lists = {name: terms if isinstance(terms, list | tuple | set) else [terms] for name, terms in section.items()}
        return [(self._labels[name], self._folded(term)) for name, terms in lists.items() for term in terms]

    def apply(self, spans: Sequence[Span], text: str) -> list[Span]:
        """A forced term replaces whatever it overlaps, except an entity of another label that nests with it."""
        forced = [Span(*match.span(), self._forced[match[0]], 1.0) for match in self._pattern.finditer(text)]
        starts, ends = [span.start for span in forced], [span.end for span in forced]

        def nests(span: Span, term: Span) -> bool:
            is_within = (span.start - term.start) * (span.end - term.end) <= 0 and span[:2] != term[:2]
            return self._may_nest and is_within and span.label != term.label

        def stays(span: Span) -> bool:
            overlapped = forced[bisect_right(ends, span.start) : bisect_left(starts, span.end)]
            is_blocked = (span.label, text[span.start : span.end]) in self._blocked
            return not is_blocked and all(nests(span, term) for term in overlapped)

        return in_text_order([*forced, *filter(stays, spans)])
