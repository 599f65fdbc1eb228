"""Runs every member of a model over the windows of many documents, on every core."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from hanmed.core.document import MAX_RECORD_CHARACTERS, Document
from hanmed.core.errors import HanmedError
from hanmed.core.spans import Span, without_conflicts
from hanmed.core.view import HINT_STEP, Ids, View, Vocabulary
from hanmed.tagging.decoding import Decoder
from hanmed.tagging.folder import Manifest
from hanmed.tagging.runtime import WORDS, Scorer
from hanmed.tagging.threads import map_in_order
from hanmed.tagging.windows import Window, cut

# Enough to share out the fixed cost of decoding, few enough to keep every core busy to the end.
_JOB_CHARACTERS = 20_000
_JOB_WINDOWS = 600


@dataclass(slots=True)
class Proposals:
    """What the members of a model found in a document, before any vote, threshold or rule."""

    document: Document
    whole: View  # which the entities refer to
    view: View  # the part that the network read, which the words refer to
    entities: list[list[Span]]  # for each member
    words: list[Span]
    reading: Any  # what the task has read of the whole view so far


@dataclass(slots=True)
class _Piece:
    owner: Proposals
    window: Window
    ids: Ids


def read_windows(view: View, manifest: Manifest) -> tuple[View, list[Window]]:
    """How a model reads a text, in extraction and in training alike."""
    settings, guide = manifest.windows, manifest.guide
    if guide and settings.focus_above is not None and len(view) > settings.focus_above:
        view = view.select(guide.focus(view.text))
    if guide and manifest.hints:
        view = View(view.ids + HINT_STEP * guide.hints(view.text), view.text, view.offsets, view.ends)
    return view, cut(view.text, size=settings.size, overlap=settings.overlap, mode=settings.mode)


class Tagger:
    def __init__(self, manifest: Manifest, vocabulary: Vocabulary, scorers: Sequence[Scorer]) -> None:
        self._manifest = manifest
        self._vocabulary = vocabulary
        self._scorers = scorers
        penalty = manifest.thresholds.outside_penalty
        self._decoders = [
            {head: Decoder(manifest.labels, s.transitions[head], penalty) for head in manifest.heads} for s in scorers
        ]

    def propose(
        self, documents: Iterable[Document], *, threads: int, words: bool, skips: bool = False
    ) -> Iterator[Proposals]:
        """Proposals for each document, lazily and in order. It `skips` those in which the rules would allow nothing."""
        jobs = self._jobs(documents, skips=skips)
        for job, entities, found_words in map_in_order(partial(self._run, words=words), jobs, threads):
            for number, piece in enumerate(job):
                owner = piece.owner
                for collected, member in zip(owner.entities, entities, strict=True):
                    collected += _owned(member[number], piece.window)
                if words:
                    owner.words += _owned(found_words[number], piece.window)
                if piece.window.own_end == len(owner.view):
                    if piece.window.own_start or (self._manifest.nested and any(owner.entities)):
                        owner.entities = [
                            without_conflicts(own, may_nest=bool(self._manifest.nested)) for own in owner.entities
                        ]
                    if len(owner.view) < len(owner.whole):
                        owner.entities = [[_in_whole(span, owner) for span in own] for own in owner.entities]
                    yield owner

    def _jobs(self, documents: Iterable[Document], *, skips: bool) -> Iterator[list[_Piece]]:
        job: list[_Piece] = []
        characters, task, rules = 0, self._manifest.task, self._manifest.rules
        for document in documents:
            if len(document.text) > MAX_RECORD_CHARACTERS:
                raise HanmedError(
                    f"Record {document.id or ''} has {len(document.text):,} characters, and the limit is "
                    f"{MAX_RECORD_CHARACTERS:,}. Split it into its reports."
                )
            whole = self._vocabulary.view(document.text)
            reading = task.read(whole.text)
            is_skipped = skips and not task.may_find(reading, rules)
            view, windows = (whole, []) if is_skipped else read_windows(whole, self._manifest)
            owner = Proposals(document, whole, view, [[] for _ in self._scorers], [], reading)
            for window in windows or [Window(0, 0, 0, len(view))]:
                job.append(_Piece(owner, window, view.ids[window.start : window.end]))
                characters += (window.end - window.start) * len(self._scorers)
                if characters >= _JOB_CHARACTERS or len(job) == _JOB_WINDOWS:
                    yield job
                    job, characters = [], 0
        if job:
            yield job

    def _run(self, job: list[_Piece], *, words: bool) -> tuple[list[_Piece], list[list[list[Span]]], list[list[Span]]]:
        """The job, with the spans of each member and window, and the first member's words."""
        windows = [piece.ids for piece in job if piece.ids.size]

        def spread(found: list[list[Span]]) -> list[list[Span]]:
            remaining = iter(found)
            return [next(remaining) if piece.ids.size else [] for piece in job]

        entities, found_words = [], []
        for number, (scorer, decoders) in enumerate(zip(self._scorers, self._decoders, strict=True)):
            heads = [*decoders, WORDS] if words and number == 0 else list(decoders)
            scores = scorer.emissions(windows, heads)
            layers = [decode([window[at] for window in scores]) for at, decode in enumerate(decoders.values())]
            entities.append(spread([list(chain(*own)) for own in zip(*layers, strict=True)]))
            if WORDS in heads:
                segment = Decoder([WORDS], scorer.transitions[WORDS])
                found_words = spread(segment([window[-1] for window in scores]))
        return job, entities, found_words


def _in_whole(span: Span, owner: Proposals) -> Span:
    return Span(*owner.whole.viewed(*owner.view.original(span.start, span.end)), span.label, span.score)


def _owned(spans: list[Span], window: Window) -> list[Span]:
    """A window's spans at the offsets of the whole view, less those that a neighbour sees better."""
    if window.own_start == 0 and window.own_end == window.end:
        return spans
    shift = window.start
    return [
        Span(start + shift, end + shift, label, score)
        for start, end, label, score in spans
        if window.own_start <= shift + (start + end - 1) // 2 < window.own_end
    ]
