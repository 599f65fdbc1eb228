"""Chooses, among the occurrences of a gold value, the ones that are the tumour."""

import re
from collections.abc import Iterator

from hanmed.context.reading import Reading
from hanmed.core.alignment import Place
from hanmed.tasks.tumor.schema import METASTATIC_SITE, PRIMARY_SITE
from hanmed.tasks.tumor.words import cues
from hanmed.tasks.tumor.words.anatomy import is_vaguer, site_pattern

_CERTAIN = 4
_DENIAL = re.compile("未见|未发现|没有|无(?!法|强化|回声|痛)")  # near a site, which it need not govern


def _evidence(label: str, place: Place, reading: Reading, size_starts: list[int]) -> int:
    """From 0 (another structure, or a normal finding) to _CERTAIN."""
    start, end = place
    lead, rest = reading.clause(start, end)
    before, after = reading.sentence(start, end)
    if label not in (PRIMARY_SITE, METASTATIC_SITE):
        return _CERTAIN if cues.pattern("mass").search(before) else 2
    sided = lead.endswith(("左", "右", "双", "两", "侧")) and reading.text[start] not in "左右双两"
    longer = sided or cues.pattern("continuation").match(rest)
    if label == METASTATIC_SITE:
        cue = cues.pattern("metastasis").search(after)
        if (
            cue
            and reading.assertion(end + cue.start(), end + cue.end()).holds
            and not cues.pattern("malignant").match(rest)
        ):
            return 2 if longer else _CERTAIN
        if cues.pattern("metastasis").search(before) and not longer:
            return 3
    elif longer:
        return int(bool(cues.pattern("malignant", "mass").search(rest)))
    elif cues.pattern("malignant").search(rest[:10]) or any(0 <= at - end < min(len(after), 50) for at in size_starts):
        return _CERTAIN
    if longer or _DENIAL.search(lead + rest[:6]):
        return 0
    if label == PRIMARY_SITE and cues.pattern("mass", "treated").search(rest):
        return _CERTAIN if cues.pattern("malignant").search(after) else 3
    if label == PRIMARY_SITE and cues.pattern("malignant").search(after):
        return 3
    return 2 if cues.pattern("mass", "lesion").search(rest) else 1


def choose_mentions(
    label: str, places: list[Place], reading: Reading, size_starts: list[int]
) -> tuple[list[Place], list[Place]]:
    """The occurrences that must be tagged, and those that may be."""
    evidence = {place: _evidence(label, place, reading, size_starts) for place in places}
    best = max(evidence.values())
    certain = [place for place in places if evidence[place] == best]
    if best < 3:
        certain = certain[:1]
    least = 3 if label == METASTATIC_SITE and best == _CERTAIN else 2
    return certain, [place for place in places if place not in certain and evidence[place] >= least]


def vaguer_mentions(reading: Reading, sites: list[str], taken: list[bool]) -> Iterator[Place]:
    """Where a diagnosis names a gold primary site more vaguely: 胃 in 胃癌, when the gold is 胃窦."""
    for cue in cues.pattern("malignant").finditer(reading.text):
        first = cue.start() - len(reading.clause(*cue.span())[0][-12:])
        if not reading.assertion(*cue.span()).holds:
            continue
        for match in site_pattern().finditer(reading.text, first, cue.start()):
            already_named = any(taken[max(match.start() - 6, first) : cue.start()])
            if not already_named and any(is_vaguer(match[0], site) for site in sites):
                yield match.span()
