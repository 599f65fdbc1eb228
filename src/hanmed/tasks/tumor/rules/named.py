"""Record-level decisions: which of the tagger's candidates are this patient's tumour."""

import re
from collections.abc import Callable, Sequence

from hanmed.core.spans import Span
from hanmed.tasks.tumor.reading.report import Report
from hanmed.tasks.tumor.reading.statements import statements_of
from hanmed.tasks.tumor.rules.completion import completed
from hanmed.tasks.tumor.rules.exact_site import most_exact
from hanmed.tasks.tumor.rules.linking import linked
from hanmed.tasks.tumor.schema import HISTOLOGY, METASTATIC_SITE, PRIMARY_SITE, PRIMARY_SIZE
from hanmed.tasks.tumor.words import cues
from hanmed.tasks.tumor.words.anatomy import mentions, organ_of

_BEFORE_ITS_NOUN = re.compile("[内区]?(?:多[发个])?(?:肿大)?")

Rule = Callable[[list[Span], Report], list[Span]]


def _keeping(label: str, test: Callable[[Span, Report], object]) -> Rule:
    return lambda spans, reading: [span for span in spans if span.label != label or test(span, reading)]


def _in_sentence(role: str) -> Callable[[Span, Report], object]:
    return lambda span, reading: cues.pattern(role).search("".join(reading.sentence(span.start, span.end)))


def _primary_cue(spans: list[Span], reading: Report) -> list[Span]:
    """The site, or its organ, stands before 癌, CA or 术后 somewhere in the record."""
    leads = {
        reading.text[max(cue.start() - 12, 0) : cue.start()]
        for cue in cues.pattern("paper_primary").finditer(reading.text)
    }
    organs = {mention.organ for lead in leads for mention in mentions(re.split("[,。;]", lead)[-1])}

    def supported(span: Span, reading: Report) -> bool:
        site = reading.text[span.start : span.end]
        return organ_of(site) in organs or any(lead.endswith(site[-12:]) for lead in leads)

    return _keeping(PRIMARY_SITE, supported)(spans, reading)


def _denied(spans: list[Span], reading: Report) -> list[Span]:
    """Drop a site whose own tumour word is denied or ruled out, or is a relative's."""

    def affirmed(span: Span) -> bool:
        if span.label not in (PRIMARY_SITE, METASTATIC_SITE):
            return True
        if span.label == PRIMARY_SITE:
            # Only its own clause: in 胃窦见肿块,切缘未见癌, the denial is of something else.
            cue, (lead, rest) = cues.pattern("malignant"), reading.clause(span.start, span.end)
        else:
            cue, (lead, rest) = cues.pattern("metastasis"), reading.sentence(span.start, span.end)
        following = cue.search(reading.text, span.end, span.end + len(rest))
        if re.search("转移[至到][^,]*$", lead):  # its word came before it
            return True
        return not (following and not reading.assertion(*following.span()).holds)

    return list(filter(affirmed, spans))


def affirms_a_tumour(reading: Report) -> bool:
    roles = ("metastasis", "tumour", "suspicious_grade", "proven_grade")
    return bool(statements_of(reading)) or any(map(reading.affirmed, roles))


def _needs_tumour(spans: list[Span], reading: Report) -> list[Span]:
    """A record that affirms no word for a tumour has none."""
    return spans if spans and affirms_a_tumour(reading) else []


def _size_needs_site(spans: list[Span], reading: Report) -> list[Span]:
    has_site = any(span.label in (PRIMARY_SITE, HISTOLOGY) for span in spans)
    return spans if has_site else [span for span in spans if span.label != PRIMARY_SIZE]


# These judge each candidate by its context, before the thresholds.
_FILTERS: dict[str, Rule] = {
    "denied": _denied,
    "needs_tumour": _needs_tumour,
    "most_exact": most_exact,
    # Zhang et al., section 2.4:
    "primary_cue": _primary_cue,
    "size_cue": _keeping(PRIMARY_SIZE, _in_sentence("paper_size")),
    "metastasis_cue": _keeping(METASTATIC_SITE, _in_sentence("paper_metastasis")),
    "excluded": _keeping(METASTATIC_SITE, lambda span, reading: not _in_sentence("paper_excluded")(span, reading)),
}
# These weigh the accepted entities against each other.
_CHOICES: dict[str, Rule] = {"vocabulary": completed, "linked_lesions": linked, "size_needs_site": _size_needs_site}
RULES = [*_FILTERS, *_CHOICES]


def _apply(rules: dict[str, Rule], names: Sequence[str], spans: list[Span], reading: Report) -> list[Span]:
    for name, rule in rules.items():
        if name in names:
            spans = rule(spans, reading)
    return spans


def apply_rules(spans: list[Span], reading: Report, rules: Sequence[str]) -> list[Span]:
    return _apply(_FILTERS, rules, spans, reading)


def _are_parts(first: Span, second: Span, text: str) -> bool:
    if re.fullmatch(r"\d、\d", text[first.end - 1 : second.start + 1]):
        return True
    is_only_the_noun = text[second.start : second.end] in ("淋巴结", "椎体", "椎", "骨")
    return is_only_the_noun and bool(_BEFORE_ITS_NOUN.fullmatch(text, first.end, second.start))


def chosen(spans: list[Span], reading: Report, rules: Sequence[str]) -> list[Span]:
    """The final entities. Parts of one site become one: 第4、8胸椎, and 纵隔多发淋巴结."""
    joined: list[Span] = []
    for span in _apply(_CHOICES, rules, spans, reading):
        last = joined[-1] if joined else None
        if last and last.label == span.label == METASTATIC_SITE and _are_parts(last, span, reading.text):
            span = Span(last.start, span.end, span.label, min(joined.pop().score, span.score))
        joined.append(span)
    return joined


def combine(*, by_all: list[Span], by_best: list[Span]) -> list[Span]:
    """Zhang et al., section 2.4: sizes from strategy A, sites from B, and A's primary if B has none."""
    from_all = {PRIMARY_SIZE}
    if not any(span.label == PRIMARY_SITE for span in by_best):
        from_all.add(PRIMARY_SITE)
    return [s for s in by_all if s.label in from_all] + [s for s in by_best if s.label not in from_all]
