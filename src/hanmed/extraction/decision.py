"""From the members' proposals to the finished document: vote, rules, calibration and thresholds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from hanmed.core.document import Document, Entity, distinct_values
from hanmed.core.legibility import fault_of
from hanmed.core.reasons import GARBLED, NOT_CHINESE, RTF, UNREAD, Reason
from hanmed.core.schema import NAME, NOTHING_FOUND
from hanmed.core.spans import Span, without_conflicts
from hanmed.core.task import Task
from hanmed.core.view import View
from hanmed.extraction.terms import Terms
from hanmed.tagging.folder import Manifest
from hanmed.tagging.tagger import Proposals
from hanmed.tagging.voting import best_per_fold, vote


def log_odds(probability: float) -> float:
    clipped = probability if 1e-6 < probability < 1 - 1e-6 else min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(clipped / (1 - clipped))


def candidates(proposals: Proposals, manifest: Manifest) -> list[Span]:
    """The spans that survive the vote and the task's rules, with uncalibrated scores."""
    text, task, reading = proposals.whole.text, manifest.task, proposals.reading

    if not any(proposals.entities):
        return []

    def elect(ballots: list[list[Span]]) -> list[Span]:
        spans = vote(
            ballots, lambda span: task.ballot(span, text), manifest.voting.majority, may_nest=bool(manifest.nested)
        )
        return task.filter(spans, reading, manifest.rules)

    if manifest.voting.strategy == "all":
        return elect(proposals.entities)
    by_best = elect([proposals.entities[number] for number in best_per_fold(manifest.members)])
    if manifest.voting.strategy == "combined":
        return without_conflicts(
            task.combine(by_all=elect(proposals.entities), by_best=by_best), may_nest=bool(manifest.nested)
        )
    return by_best


def calibrate(span: Span, manifest: Manifest) -> Span:
    slope, intercept = manifest.calibration.get(span.label, (1.0, 0.0))
    score = 1 / (1 + math.exp(-slope * log_odds(span.score) - intercept))
    return Span(span.start, span.end, span.label, round(score, 4))


def _accepted(proposals: Proposals, manifest: Manifest) -> tuple[list[Span], list[Span]]:
    """The spans that pass, and the close calls."""
    thresholds = manifest.thresholds
    scored = [calibrate(span, manifest) for span in candidates(proposals, manifest)]
    margins = [(span, span.score - thresholds.labels.get(span.label, 0.0)) for span in scored]
    spans = manifest.task.choose([span for span, margin in margins if margin >= 0], proposals.reading, manifest.rules)
    # What a rule adds is bound by the model's labels and thresholds too.
    spans = [s for s in spans if s.label in manifest.labels and s.score >= thresholds.labels.get(s.label, 0.0)]
    # An entity that was nearly accepted is as much a reason to look as one that nearly was not.
    close_calls = [span for span, margin in margins if abs(margin) < thresholds.review_margin]
    return spans, close_calls


def finish(
    source: Document,
    task: Task,
    view: View,
    reading: Any,
    spans: list[Span],
    names: Mapping[str, str],
    unsure: Sequence[Span] = (),
) -> Document:
    """The document with these spans as its entities, and all that the task makes of them.

    `names` renames folded texts. `unsure` are the candidates that scored near their threshold.
    """

    def quote(start: int, end: int) -> str:
        return source.text[slice(*view.original(start, end))]

    description = task.describe(spans, reading)
    entities, values = [], []
    for span, attributes in zip(spans, description.attributes, strict=True):
        start, end = view.original(span.start, span.end)
        entities.append(Entity(start, end, span.label, source.text[start:end], span.score, attributes))
        if name := names and names.get(view.text[span.start : span.end]):
            attributes[NAME.key] = name
        values.append((span.label, name or entities[-1].value))
    reasons = task.close_calls(list(unsure), spans, description.values, reading) if unsure else []
    placed = [
        reason if reason.start is None or reason.end is None else reason.at(*view.original(reason.start, reason.end))
        for reason in (*description.reasons, *reasons)
    ]
    return Document(
        source.text,
        id=source.id,
        meta=source.meta,
        entities=entities,
        fields=distinct_values(values),
        needs_review=bool(placed),
        status=description.status,
        review_reasons=placed,
        values=description.values | task.quoted_values(reading, quote),
        origin=source.origin,
        gap=source.gap,
    )


def _with_fault(document: Document, fault: Reason | None) -> Document:
    """What was not read is never reported as normal, but a finding in the rest still stands."""
    has_finding = document.status not in (None, NOTHING_FOUND)
    is_one_term = 2 * sum(len(entity.text) for entity in document.entities) > len(document.text.strip())
    if fault is NOT_CHINESE and (is_one_term or has_finding):  # a term that we know, such as HCC
        fault = None
    if not (cause := document.gap or fault):
        return document
    status = document.status if has_finding else UNREAD
    return replace(document, status=status, needs_review=True, review_reasons=[cause, *document.review_reasons])


def decide(proposals: Proposals, manifest: Manifest, *, terms: Terms | None = None, words: bool = False) -> Document:
    source, view, task = proposals.document, proposals.whole, manifest.task
    fault = fault_of(source.text, view.text)
    is_garbage = fault is RTF or fault is GARBLED  # and so is whatever is found in it
    reading = task.read("") if is_garbage else proposals.reading
    spans, close_calls = ([], []) if is_garbage else _accepted(proposals, manifest)
    if terms and not is_garbage:
        spans = terms.apply(spans, view.text)
    document = finish(source, task, view, reading, spans, terms.names if terms else {}, close_calls)
    if words:
        document.words = _words(proposals)
    return _with_fault(document, fault) if fault or source.gap else document


def _words(proposals: Proposals) -> list[tuple[int, int]]:
    """Words that cover every character but white space, whatever windows disagreed about."""
    view = proposals.view
    edges = {0, len(view), *(edge for span in proposals.words for edge in span[:2])}
    edges.update(edge for at, character in enumerate(view.text) if character == " " for edge in (at, at + 1))
    return [view.original(s, e) for s, e in pairwise(sorted(edges)) if view.text[s] != " "]
