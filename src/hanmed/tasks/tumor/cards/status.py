"""A report's status, for finding cases."""

from collections.abc import Sequence

from hanmed.context.fields import DEFINITE
from hanmed.core.schema import NOTHING_FOUND, Record
from hanmed.tasks.tumor.reading.evidence import Rank
from hanmed.tasks.tumor.reading.primaries import Primary
from hanmed.tasks.tumor.reading.report import Report
from hanmed.tasks.tumor.reading.verdicts import verdicts_of
from hanmed.tasks.tumor.words.kinds import kind_of

# From the first that holds.
ORDER = ("malignant", "suspected", "treated", "benign_cns", NOTHING_FOUND)


def _is_treated(report: Report, primary: Primary) -> bool:
    """The specimen of a new cancer is not, whatever operation it came from."""
    if not report.says("history"):
        has_specimen = any(own.rank >= Rank.BIOPSY and not own.treated for own in primary.statements)
        return any(own.treated for own in primary.statements) and not has_specimen
    return any(own.treated for own in primary.statements) or (not primary.is_suspected and report.says("operated"))


def status_of_tumour(report: Report, primary: Primary, card: Record) -> str:
    if (kind := kind_of(card["morphology"])).behaviour < 2 and not kind.is_of_the_blood:
        return "benign_cns"
    if not _is_treated(report, primary):
        return "malignant" if card["certainty"] == DEFINITE else "suspected"
    # Nodes that came out with the tumour are no active disease.
    is_resected = card["nodes_examined"] or any(s.rank == Rank.RESECTION for s in primary.statements)
    active = [
        own["certainty"] == DEFINITE
        for own in card["metastases"]
        if not (is_resected and own["organ"] == "淋巴结" and own["regional"] is not False)
    ]
    roles = ["recurrence"] if card["metastases"] or is_resected else ["recurrence", "metastasis"]
    active += (not report.assertion(*cue).suspected for cue in report.affirmed(*roles))
    return "malignant" if any(active) else "suspected" if active else "treated"


def status_of(report: Report, of_tumours: Sequence[str]) -> str:
    """It reads the cue words too, so a tumour that was missed loses no case."""
    found = set(of_tumours)
    if report.affirmed("proven_grade"):
        found.add("malignant")
    if verdicts_of(report).suspects("suspicious_grade", *([] if of_tumours else ["suspicion"])):
        found.add("suspected")
    if report.affirmed("cancer_therapy"):
        found.add("treated")
    return next(status for status in ORDER if status in found or status == NOTHING_FOUND)
