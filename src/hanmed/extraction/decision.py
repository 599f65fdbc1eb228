"""From the members' proposals to the finished document: vote, rules, calibration and thresholds."""

import math
from collections.abc import Hashable
from itertools import pairwise

from hanmed.document import Document, Entity, fields_of
from hanmed.extraction.decoding import Span, without_overlaps
from hanmed.extraction.folder import Manifest
from hanmed.extraction.tagger import Proposals
from hanmed.extraction.voting import best_per_fold, vote
from hanmed.tumor import record


def log_odds(probability: float) -> float:
    clipped = min(max(probability, 1e-6), 1 - 1e-6)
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


def decide(proposals: Proposals, manifest: Manifest, *, words: bool = False) -> Document:
    source, view, thresholds = proposals.document, proposals.view, manifest.thresholds
    scored = [calibrate(span, manifest) for span in candidates(proposals, manifest)]
    margins = [span.score - thresholds.labels.get(span.label, 0.0) for span in scored]
    spans = [span for span, margin in zip(scored, margins, strict=True) if margin >= 0]
    # An entity that was nearly accepted is as much a reason to look as one that nearly was not.
    doubtful = any(abs(margin) < thresholds.review_margin for margin in margins)
    if manifest.task == "tumor":
        spans = record.settle(spans, view.text, manifest.rules)
        doubtful = doubtful or record.looks_incomplete(spans, view.text)

    entities = []
    for span in spans:
        start, end = view.original(span.start, span.end)
        entity = Entity(start, end, span.label, source.text[start:end], span.score)
        if manifest.task == "tumor":
            entity.attributes = record.attributes(entity)
        entities.append(entity)
    return Document(
        source.text,
        id=source.id,
        meta=source.meta,
        entities=entities,
        fields=fields_of(entities),
        needs_review=doubtful,
        words=_words(proposals) if words else None,
        row=source.row,
    )


def _words(proposals: Proposals) -> list[tuple[int, int]]:
    """Words that cover every character but white space, whatever windows disagreed about."""
    view = proposals.view
    edges = {0, len(view), *(edge for span in proposals.words for edge in span[:2])}
    edges.update(edge for at, character in enumerate(view.text) if character == " " for edge in (at, at + 1))
    return [view.original(s, e) for s, e in pairwise(sorted(edges)) if view.text[s] != " "]
