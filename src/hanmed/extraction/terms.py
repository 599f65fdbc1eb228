"""A user's own terms, which add, block and rename entities without training."""

import hashlib
import re
import tomllib
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hanmed.core.errors import HanmedError
from hanmed.core.lexicon import Lexicon
from hanmed.core.spans import Span, in_text_order
from hanmed.core.view import Vocabulary
from hanmed.formats.term_lists import read_list
from hanmed.formats.text import read_text
from hanmed.tagging.folder import Manifest

TermsSource = str | Path | Mapping[str, Any]
_OF_LISTS = (".txt", ".dic", ".dict", ".csv", ".tsv", ".xlsx", ".xlsm", ".xls")
_TABLE = re.compile(r"^\[(?:list|force|block|rename)\]", re.MULTILINE)  # Notepad may name a TOML file .txt


def _read(path: Path, label: str | None) -> Mapping[str, Any]:
    if path.suffix.lower() in _OF_LISTS and not (path.suffix.lower() == ".txt" and _TABLE.search(read_text(path))):
        return read_list(path, label)
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise HanmedError(f"{path}: not valid TOML: {error}. Chinese keys need quotation marks.") from None


class Terms:
    """Terms match as the model reads: whatever their width, case or script."""

    def __init__(
        self, source: TermsSource, manifest: Manifest, vocabulary: Vocabulary, label: str | None = None
    ) -> None:
        """`label` is that of the terms of a list that gives none."""
        self._place = "terms" if isinstance(source, Mapping) else str(source)
        self._vocabulary = vocabulary
        self._labels = {label: label for label in manifest.labels}
        self._labels |= {manifest.task.schema.chinese_name(label): label for label in manifest.labels}
        self._may_nest = bool(manifest.nested)
        table = source if isinstance(source, Mapping) else _read(Path(source), label)
        for name, section in table.items():
            if name not in ("list", "force", "block", "rename") or not isinstance(section, Mapping):
                raise HanmedError(
                    f"{self._place}: {name} is not one of the tables [list], [force], [block] and [rename]."
                )

        self.table = table
        self._blocked = set(self._listed(table.get("block", {})))
        self._forced: dict[str, str] = {}
        for own, term in self._listed(table.get("force", {})):
            if self._forced.setdefault(term, own) != own or (own, term) in self._blocked:
                raise HanmedError(f"{self._place}: {term} is forced as {own}, and also blocked or forced as another.")
        self._forced_words = Lexicon(self._forced)
        listed = {
            term: own for own, term in reversed(self._listed(table.get("list", {}))) if (own, term) not in self._blocked
        }
        self._list = None
        if listed:
            from hanmed.extraction.listed import Listed  # its segmenter takes a while to load

            self._list = Listed(listed)
        self.names = {self._folded(term): name for term, name in table.get("rename", {}).items()}
        if not all(isinstance(name, str) and name for name in self.names.values()):
            raise HanmedError(f'{self._place}: each line of [rename] must be like "左乳" = "左侧乳腺".')
        described = repr((sorted(self._blocked), self._forced, listed, self.names))
        self.identity = hashlib.sha256(described.encode()).hexdigest()

    def _folded(self, term: object) -> str:
        if isinstance(term, str) and term.isalnum():  # it has no noise to leave out
            return self._vocabulary.fold(term)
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
        kept = [span for span in spans if (span.label, text[span.start : span.end]) not in self._blocked]
        if self._list:
            kept = self._with(list(self._list.find(text, kept)), kept)
        forced = [Span(start, end, label, 1.0) for start, end, label in self._forced_words.find(text)]
        return self._with(forced, kept)

    def _with(self, forced: list[Span], spans: list[Span]) -> list[Span]:
        """A term replaces whatever it overlaps, except an entity of another label that nests with it."""
        starts, ends = [span.start for span in forced], [span.end for span in forced]

        def nests(span: Span, term: Span) -> bool:
            is_within = (span.start - term.start) * (span.end - term.end) <= 0 and span[:2] != term[:2]
            return self._may_nest and is_within and span.label != term.label

        def stays(span: Span) -> bool:
            overlapped = forced[bisect_right(ends, span.start) : bisect_left(starts, span.end)]
            return all(nests(span, term) for term in overlapped)

        return in_text_order([*forced, *filter(stays, spans)])
