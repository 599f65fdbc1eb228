"""What a cancer registry needs beyond the spans: attributes, the report's status, and reasons to check it."""

import re
from bisect import bisect_left
from typing import Any

from hanmed.context.reading import Reading
from hanmed.core.spans import Span
from hanmed.core.task import Description
from hanmed.tasks.tumor import sizes
from hanmed.tasks.tumor.doubts import doubts
from hanmed.tasks.tumor.schema import METASTATIC_SITE, PRIMARY_SITE, PRIMARY_SIZE
from hanmed.tasks.tumor.sites import Site, icd10, read_site
from hanmed.tasks.tumor.statements import Statement, statements, status

_ROLES = {PRIMARY_SITE: "malignant", METASTATIC_SITE: "metastasis"}
# Places that hold nodes, so that 左肺门 in 左肺门、纵隔淋巴结 means the nodes there.
_STATION = re.compile(".*(?:门|门区|纵[隔膈]内?|腹膜后|[腹盆]腔|颈|颈部|[旁周上下前区窝]|间隙|沟|系膜)")


class _Evidence:
    """The statements of one role, found by place or by organ."""

    def __init__(self, stated: list[Statement], reading: Reading) -> None:
        self.stated, self._reading = stated, reading
        self._starts = [statement.start for statement in stated]
        # The surest statement about each organ, and under None the surest of all.
        self._surest: dict[str | None, Statement] = {}
        for statement in sorted(stated, key=lambda statement: statement.suspected):
            self._surest.setdefault(statement.organ, statement)
            self._surest.setdefault(None, statement)

    @property
    def only_organ(self) -> str | None:
        named = [organ for organ in self._surest if organ]
        return named[0] if len(named) == 1 else None

    def about(self, span: Span, site: Site) -> Statement | None:
        """The next statement in the span's sentence, or else the surest about its organ."""
        at = bisect_left(self._starts, span.end)
        rest = self._reading.sentence(span.start, span.end)[1]
        if at < len(self.stated) and self._starts[at] <= span.end + len(rest):
            return self.stated[at]
        return self._surest.get(site.organ) or self._surest.get(None)


def _wordings(spans: list[Span], reading: Reading) -> list[str]:
    """Each span's text, with the head noun that the items of a list of nodes share."""
    wordings = [reading.text[span.start : span.end] for span in spans]
    for at in reversed(range(len(spans) - 1)):
        span, following = spans[at : at + 2]
        listed = (
            span.label == following.label == METASTATIC_SITE and reading.text[span.end : following.start] in "、及和"
        )
        if listed and wordings[at + 1].endswith("淋巴结") and _STATION.fullmatch(wordings[at]):
            wordings[at] += "淋巴结"
    return wordings


def _diagnosis(statement: Statement, reading: Reading) -> str:
    """The tumour word with the few characters around it that can change its kind."""
    before, after = reading.clause(statement.start, statement.end)
    return before[-6:] + reading.text[statement.start : statement.end] + after[:6]


def describe(spans: list[Span], reading: Reading) -> Description:
    stated = statements(reading)
    evidence = {label: _Evidence([s for s in stated if s.role == role], reading) for label, role in _ROLES.items()}
    attributes: list[dict[str, Any]] = []
    definite = set()
    for span, wording in zip(spans, _wordings(spans, reading), strict=True):
        if span.label == PRIMARY_SIZE:
            attributes.append({"mm": sizes.millimetres(wording)})
            continue
        is_primary = span.label == PRIMARY_SITE
        site = read_site(wording, evidence[PRIMARY_SITE].only_organ if is_primary else None)
        statement = evidence[span.label].about(span, site)
        if statement and not statement.suspected:
            definite.add((span.label, site.name))
        attributes.append(site._asdict())
        if is_primary:
            attributes[-1]["icd10"] = icd10(site, _diagnosis(statement, reading) if statement else "")
    for span, own in zip(spans, attributes, strict=True):
        if "name" in own:  # one definite mention settles every mention of that site
            own["certainty"] = "definite" if (span.label, own["name"]) in definite else "suspected"

    state = status(stated, reading, has_entities=bool(spans))
    return Description(attributes, state, doubts(spans, attributes, stated, state, reading))
