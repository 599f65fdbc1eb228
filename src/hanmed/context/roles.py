"""An entity's role in a package insert: from its sentence, or else from the heading above it."""

import re
from bisect import bisect_left, bisect_right

from hanmed.context.cues import pattern
from hanmed.core.spans import Span

ROLES = ("contraindication", "adverse_reaction", "caution", "indication")
HAVE_A_ROLE = {"DISEASE", "DISEASE_GROUP", "SYMPTOM", "SYNDROME", "PERSON_GROUP", "FOOD", "FOOD_GROUP"}

_HEADING = re.compile(r"[【\[]([^【】\[\]]{1,12})[】\]]|(?:^|(?<=[ 。]))([\u4e00-\u9fff]{2,6}):")
_SENTENCE_END = re.compile(r"[。;!【】]|(?<![,、]) ")


class _Cues:
    """Where the cues that point one way stand, in text order."""

    def __init__(self, text: str, direction: str) -> None:
        found = [(m.start(), -m.end(), role) for role in ROLES for m in pattern(f"{role}_{direction}").finditer(text)]
        self.starts: list[int] = []
        self.roles: list[str] = []
        reached = 0
        for start, negative_end, role in sorted(found):  # of cues that overlap, the first and longest
            if start >= reached:
                self.starts.append(start)
                self.roles.append(role)
                reached = -negative_end

    def first_within(self, start: int, end: int) -> str | None:
        at = bisect_left(self.starts, start)
        return self.roles[at] if at < len(self.starts) and self.starts[at] < end else None

    def last_within(self, start: int, end: int) -> str | None:
        at = bisect_left(self.starts, end) - 1
        return self.roles[at] if at >= 0 and self.starts[at] >= start else None


def _headings(text: str) -> tuple[list[int], list[str | None]]:
    starts: list[int] = [0]
    roles: list[str | None] = [None]
    for match in _HEADING.finditer(text):
        role = next((role for role in ROLES if pattern(f"{role}_heading").search(match[0])), None)
        if role or match[1]:  # any words may stand before a colon, so only known ones are a heading
            starts.append(match.end())
            roles.append(role)
    return starts, roles


def _choose(label: str, heading: str | None, before: str | None, after: str | None) -> str | None:
    if label.startswith("FOOD"):
        return before or after or heading
    if after == "contraindication":
        return after
    if "adverse_reaction" in (heading, before):  # even if the sentence goes on to advise a doctor
        return "adverse_reaction" if label != "PERSON_GROUP" else after or before or heading
    if heading == "contraindication" and after != "caution":
        return heading
    if after == "caution":
        return after
    return before or after or heading


def roles(spans: list[Span], text: str) -> list[str | None]:
    heading_starts, heading_roles = _headings(text)
    edges = [0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text) + 1]
    leading, trailing = _Cues(text, "before"), _Cues(text, "after")
    found: list[str | None] = []
    for span in spans:
        if span.label not in HAVE_A_ROLE:
            found.append(None)
            continue
        sentence = bisect_right(edges, span.start)
        first = edges[sentence - 1]
        heading = heading_roles[bisect_right(heading_starts, span.start) - 1]
        after = trailing.first_within(span.end, edges[sentence])
        role = _choose(span.label, heading, leading.last_within(first, span.start), after)
        if not role and text.endswith(";", 0, first):  # in 用于…;阴道炎, the list goes on past a semicolon
            role = leading.last_within(edges[sentence - 2], first)
        found.append(role)
    return found
