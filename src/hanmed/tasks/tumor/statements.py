"""What a report states about the patient's cancer, and how sure it is."""

import re
from typing import NamedTuple

from hanmed.context.reading import Reading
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


def statements(reading: Reading) -> list[Statement]:
    found = []
    for role in ("malignant", "metastasis", "recurrence"):
        for cue in cues.pattern(role).finditer(reading.text):
            start, end = cue.span()
            is_secondary = role == "malignant" and reading.text.endswith(("转移", "转移性"), 0, start)
            if is_secondary or not reading.assertion(start, end).holds:
                continue
            named = mentions(reading.sentence(start, end)[0][-30:])
            after = _JOINED.split(reading.clause(start, end)[1])[0]
            treated = role == "malignant" and bool(cues.pattern("in_the_past").search(after[:14]))
            suspected = not treated and reading.assertion(start, end).suspected
            found.append(Statement(start, end, role, named[-1].organ if named else None, suspected, treated))
    return sorted(found)


def status(stated: list[Statement], reading: Reading, *, has_entities: bool) -> str:
    """For finding cases. It reads the cue words itself, so a site that the tagger missed loses no case."""
    treated = any(statement.treated for statement in stated)
    has_cancer = any(statement.role != "recurrence" for statement in stated)
    history = {statement.organ for statement in stated if statement.treated}
    active = [
        statement
        for statement in stated
        if has_cancer and not (statement.role == "malignant" and statement.organ in history)
    ]
    if any(not statement.suspected for statement in active) or cues.affirms(reading, "proven_grade"):
        return "malignant"
    if active or cues.affirms(reading, "suspicious_grade"):
        return "suspected"
    if treated or cues.affirms(reading, "cancer_therapy"):
        return "treated"
    return "suspected" if has_entities else "none"
