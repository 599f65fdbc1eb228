"""What a report states about the patient's cancer, and how sure it is."""

import re
from typing import NamedTuple

from hanmed.tasks.tumor import cues
from hanmed.tasks.tumor.anatomy import mentions

_JOINED = re.compile("[伴并]")


class Statement(NamedTuple):
    """One undenied word for a cancer, a metastasis or a recurrence."""

    start: int
    end: int
    role: str
    organ: str | None
    suspected: bool
    treated: bool


def _is_hedged(text: str, start: int, end: int) -> bool:
    before, after = cues.clause(text, start, end)
    after += "?" * text.startswith("?", end + len(after))
    lead, rest = cues.sentence(text, start, end)
    if _JOINED.match(before):  # 考虑直肠癌，伴肝转移 hedges both
        before = "".join(lead.rsplit(",", 2)[-2:])
    # 可能 belongs to the word just before it, not to whatever a run-on impression says next.
    own = cues.pattern("metastasis").split(_JOINED.split(after or rest[:4])[0])[0]
    return bool(cues.pattern("suspects").search(before) or cues.pattern("doubts").match(own))


def statements(text: str) -> list[Statement]:
    found = []
    for role in ("malignant", "metastasis", "recurrence"):
        for cue in cues.pattern(role).finditer(text):
            start, end = cue.span()
            is_secondary = role == "malignant" and text.endswith(("转移", "转移性"), 0, start)
            if is_secondary or cues.is_denied(text, start, end):
                continue
            named = mentions(cues.sentence(text, start, end)[0][-30:])
            after = _JOINED.split(cues.clause(text, start, end)[1])[0]
            treated = role == "malignant" and bool(cues.pattern("in_the_past").search(after[:14]))
            suspected = not treated and _is_hedged(text, start, end)
            found.append(Statement(start, end, role, named[-1].organ if named else None, suspected, treated))
    return sorted(found)


def status(stated: list[Statement], text: str, *, has_entities: bool) -> str:
    """For finding cases. It reads the cue words itself, so a site that the tagger missed loses no case."""
    treated = any(statement.treated for statement in stated)
    has_cancer = any(statement.role != "recurrence" for statement in stated)
    history = {statement.organ for statement in stated if statement.treated}
    active = [
        statement
        for statement in stated
        if has_cancer and not (statement.role == "malignant" and statement.organ in history)
    ]
    if any(not statement.suspected for statement in active) or cues.affirms(text, "proven_grade"):
        return "malignant"
    if active or cues.affirms(text, "suspicious_grade"):
        return "suspected"
    if treated or cues.affirms(text, "cancer_therapy"):
        return "treated"
    return "suspected" if has_entities else "none"
