"""From the members' proposals to the finished document: vote, rules, calibration and thresholds."""

import math
from collections.abc import Hashable
from itertools import pairwise

from hanmed.core.document import Document, Entity, distinct_values
from hanmed.core.legibility import fault_of
from hanmed.core.reasons import GARBLED, NOT_CHINESE, RTF, UNREAD
from hanmed.extraction.attributes import describe
from hanmed.extraction.decoding import Span, without_overlaps
from hanmed.extraction.folder import Manifest
from hanmed.extraction.tagger import Proposals
from hanmed.extraction.terms import Terms
from hanmed.extraction.voting import best_per_fold, vote
from hanmed.tumor import record


def log_odds(probability: float) -> float:
    clipped = probability if 1e-6 < probability < 1 - 1e-6 else min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(clipped / (1 - clipped))


def candidates(proposals: Proposals, manifest: Manifest) -> list[Span]:
    """The spans that survive the vote and the task's rules, with uncalibrated scores."""
    text = proposals.view.text
    tumor = manifest.task == "tumor"

    def key(span: Span) -> Hashable:
        return record.value_of(span, text) if tumor else span[:3]

    def elect(ballots: list[list[Span]]) -> list[Span]:
        spans = vote(ballots, key, manifest.voting.majority)
        return record.apply_rules(spans, text, manifest.rules) if tumor else spans

    if manifest.voting.strategy == "all":
        return elect(proposals.entities)
    by_best = elect([proposals.entities[number] for number in best_per_fold(manifest.members)])
    if manifest.voting.strategy == "combined" and tumor:
        return without_overlaps(record.combine(by_all=elect(proposals.entities), by_best=by_best))
    return by_best


def calibrate(span: Span, manifest: Manifest) -> Span:
    slope, intercept = manifest.calibration.get(span.label, (1.0, 0.0))
    score = 1 / (1 + math.exp(-slope * log_odds(span.score) - intercept))
    return Span(span.start, span.end, span.label, round(score, 4))


def _accepted(proposals: Proposals, manifest: Manifest) -> tuple[list[Span], bool]:
    """The spans that pass, at the offsets of the whole text's view, and whether any was a close call."""
    view, whole, thresholds = proposals.view, proposals.whole, manifest.thresholds
    scored = [calibrate(span, manifest) for span in candidates(proposals, manifest)]
    margins = [span.score - thresholds.labels.get(span.label, 0.0) for span in scored]
    spans = [span for span, margin in zip(scored, margins, strict=True) if margin >= 0]
    if manifest.task == "tumor":
        spans = record.settle(spans, view.text, manifest.rules)
    if len(view) < len(whole):
        spans = [Span(*whole.viewed(*view.original(s.start, s.end)), s.label, s.score) for s in spans]
    # An entity that was nearly accepted is as much a reason to look as one that nearly was not.
    return spans, any(abs(margin) < thresholds.review_margin for margin in margins)


def decide(proposals: Proposals, manifest: Manifest, *, terms: Terms | None = None, words: bool = False) -> Document:
    source, view = proposals.document, proposals.whole
    spans, close_call = _accepted(proposals, manifest)
    fault = fault_of(source.text, view.text)
    if fault in (RTF, GARBLED):
        spans, close_call = [], False  # what a network finds in garbage is garbage
    if terms:
        spans = terms.apply(spans, view.text)
    description = describe(manifest.task, spans, view.text)
    status = description.status
    has_finding = status not in (None, "none")
    is_one_term = 2 * sum(span.end - span.start for span in spans) > len(view)
    if fault is NOT_CHINESE and (is_one_term or has_finding):  # a term that we know, such as HCC
        fault = None
    unread = source.gap or fault
    if unread and (not has_finding or fault in (RTF, GARBLED)):
        status = UNREAD
    entities, values = [], []
    for span, attributes in zip(spans, description.attributes, strict=True):
        start, end = view.original(span.start, span.end)
        entities.append(Entity(start, end, span.label, source.text[start:end], span.score, attributes))
        if name := terms and terms.names.get(view.text[span.start : span.end]):
            attributes["name"] = name
        values.append((span.label, name or entities[-1].value))
    return Document(
        source.text,
        id=source.id,
        meta=source.meta,
        entities=entities,
        fields=distinct_values(values),
        needs_review=bool(unread) or close_call or description.needs_review,
        status=status,
        review_reasons=[unread] if unread else [],
        words=_words(proposals) if words else None,
        origin=source.origin,
        gap=source.gap,
    )


def _words(proposals: Proposals) -> list[tuple[int, int]]:
    """Words that cover every character but white space, whatever windows disagreed about."""
    view = proposals.view
    edges = {0, len(view), *(edge for span in proposals.words for edge in span[:2])}
    edges.update(edge for at, character in enumerate(view.text) if character == " " for edge in (at, at + 1))
    return [view.original(s, e) for s, e in pairwise(sorted(edges)) if view.text[s] != " "]
