"""Rewrites a labelled report as if it were about other organs, from another hospital."""

import re
from functools import cache
from itertools import chain
from random import Random

from hanmed.core.segments import Segment, sentences_of
from hanmed.tasks.tumor.augmentation.grammar import phrase, random_organ, random_site
from hanmed.tasks.tumor.augmentation.spelling import restyle
from hanmed.tasks.tumor.schema import HISTOLOGY, METASTATIC_SITE, PRIMARY_SITE, PRIMARY_SIZE
from hanmed.tasks.tumor.words.anatomy import is_vaguer, organ_of, organs
from hanmed.tasks.tumor.words.vocabulary import vocabulary


@cache
def _words() -> dict[str, list[str]]:
    kinds = (entry for code, entry in vocabulary("morphology").items() if code.endswith(("/2", "/3")))
    places = (
        own
        for organ in vocabulary("topography")["organs"].values()
        for own in (organ, *organ.get("parts", {}).values())
    )
    return {
        HISTOLOGY: [word for entry in kinds for word in (entry["name"], entry["name"], *entry["words"][:3])],
        PRIMARY_SITE: [word for entry in places for word in entry.get("words", [])[:2]],
    }


def _other_primary(segments: list[Segment], random: Random) -> list[Segment]:
    sites = {segment.text for segment in segments if segment.label == PRIMARY_SITE}
    exact = [site for site in sites if not any(is_vaguer(site, other) for other in sites)]
    if len(exact) != 1 or not (old := organ_of(*exact)):
        return segments
    site, plain = random_site(random_organ(random), random)
    diagnosis = re.compile(f"(?:{'|'.join([old, *organs()[old].names])})(?=[腺鳞]?癌|CA|MT)", re.IGNORECASE)

    def moved(segment: Segment) -> str:
        if segment.label == PRIMARY_SITE:
            return site if segment.text in exact else plain
        return segment.text if segment.label else diagnosis.sub(plain, segment.text)

    return [segment._replace(text=moved(segment)) for segment in segments]


def _other_values(segments: list[Segment], random: Random) -> list[Segment]:
    replacements: dict[str, str] = {}

    def replacement(segment: Segment) -> str:
        if segment.label == PRIMARY_SIZE:
            return phrase("size", random)
        if re.search(r"\d", segment.text) or random.random() < 0.6:
            return segment.text
        if segment.text.endswith("淋巴结"):
            return phrase("station", random) + phrase("nodes", random)
        return phrase("distant", random)

    return [
        s._replace(text=replacements.setdefault(s.text, replacement(s)))
        if s.label in (PRIMARY_SIZE, METASTATIC_SITE)
        else s
        for s in segments
    ]


def _other_findings(segments: list[Segment], random: Random) -> list[Segment]:
    """Other histologies and sites, so that the network learns their places and not the few that real records have."""
    if not any(segment.label == HISTOLOGY for segment in segments):
        return segments
    others: dict[tuple[str, str], str] = {}

    def other(segment: Segment) -> Segment:
        if segment.label not in (HISTOLOGY, PRIMARY_SITE):
            return segment
        word = random.choice(_words()[segment.label]) if random.random() < 0.5 else segment.text
        return segment.with_text(others.setdefault((segment.label, segment.text), word))

    return list(map(other, segments))


def rewrite(segments: list[Segment], random: Random) -> list[Segment]:
    if random.random() < 0.7:
        segments = _other_findings(segments, random)
    if random.random() < 0.6:
        segments = _other_primary(segments, random)
    if random.random() < 0.5:
        segments = _other_values(segments, random)
    if random.random() < 0.5:  # some hospitals put the impression first, and some last
        sentences = sentences_of(segments)
        at = random.randrange(len(sentences) or 1)
        segments = list(chain.from_iterable(sentences[at:] + sentences[:at]))
    return restyle(segments, random)
