"""Chooses among the wordings of a primary site.

A report names its tumour twice: vaguely in the diagnosis (胃癌) and exactly in the findings (胃窦见肿块).
The tagger learns to mark both, so that doubt about the exact site never loses the tumour.
"""

from itertools import permutations

from hanmed.context.reading import Reading
from hanmed.core.spans import Span
from hanmed.tasks.tumor.schema import PRIMARY_SITE
from hanmed.tasks.tumor.words import cues
from hanmed.tasks.tumor.words.anatomy import is_vaguer, is_whole_organ, mentions, on_opposite_sides, organ_of
from hanmed.tasks.tumor.words.sites import read_site

_LIKELY = 0.4
_MOST_SITES = 50  # bounds the pairs compared, however long the text


def _is_diagnosed(span: Span, reading: Reading) -> bool:
    after = reading.sentence(span.start, span.end)[1][:30]
    cue = cues.pattern("malignant").search(after)
    return bool(cue and reading.assertion(span.end + cue.start(), span.end + cue.end()).holds)


def _could_describe(finding: str, diagnosis: str) -> bool:
    if organ_of(diagnosis) is None or on_opposite_sides(finding, diagnosis):
        return False
    if finding.startswith(("直乙", "降乙")):
        return organ_of(diagnosis) in ("直肠", "结肠")
    if organ_of(finding) is None:
        return finding.endswith(("叶", "段"))  # 左外叶 leaves its organ unsaid
    return organ_of(diagnosis) in {mention.organ for mention in mentions(finding)}  # a junction has two


def most_exact(spans: list[Span], reading: Reading) -> list[Span]:
    tagged = [(reading.text[span.start : span.end], span) for span in spans if span.label == PRIMARY_SITE]
    scores = {site: span.score for site, span in sorted(tagged, key=lambda mention: mention[1].score)}
    if len(scores) < 2:
        return spans
    sites = sorted(scores, key=scores.__getitem__, reverse=True)[:_MOST_SITES]
    named = {site for site, span in tagged if span.score >= _LIKELY and _is_diagnosed(span, reading)}
    diagnosed = [site for site in sites if site in named]

    def is_unsupported(finding: str) -> bool:
        """A mass in an organ that no diagnosis names, or one that a diagnosis already places exactly."""
        about = [site for site in diagnosed if _could_describe(finding, site)]
        return not about or not all(map(is_whole_organ, about))

    losers = {site for site in sites if diagnosed and site not in named and is_unsupported(site)}
    floors: dict[str, float] = {}
    for vague, exact in permutations([site for site in sites if site not in losers], 2):
        within = is_whole_organ(vague) and not is_whole_organ(exact) and _could_describe(exact, vague)
        if within or is_vaguer(vague, exact):
            exact_wins = scores[exact] >= min(scores[vague], _LIKELY)
            if read_site(vague).name == read_site(exact).name:  # 左乳 and 左侧乳腺: the diagnosis's wording
                exact_wins = exact in named or vague not in named
            losers.add(vague if exact_wins else exact)
            if exact_wins:  # the diagnosis is evidence for it too
                floors[exact] = max(floors.get(exact, 0.0), (scores[exact] + scores[vague]) / 2)
    chosen = [
        span._replace(score=max(span.score, floors.get(site, 0.0))) for site, span in tagged if site not in losers
    ]
    return sorted(chosen + [span for span in spans if span.label != PRIMARY_SITE])
