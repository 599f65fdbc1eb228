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


def _is_benign(morphology: str) -> bool:
    return (kind := kind_of(morphology)).behaviour < 2 and not kind.is_of_the_blood


def status_by_values(morphology: str, certainty: str, *, is_treated: bool, has_spread: bool) -> str:
    """Of a tumour that was merged or corrected, and so has no one text to read. `has_spread` means for certain."""
    if _is_benign(morphology):
        return "benign_cns"
    if certainty != DEFINITE:
        return "suspected"
    return "treated" if is_treated and not has_spread else "malignant"


def status_of_cards(cards: Sequence[Record], extracted: str | None) -> str:
    """Of a report whose cards a person has changed."""
    found = (
        status_by_values(
            card["morphology"],
            card["certainty"],
            is_treated=extracted == "treated",
            has_spread=any(own["certainty"] == DEFINITE and not own["regional"] for own in card["metastases"]),
        )
        for card in cards
    )
    return min(found, key=ORDER.index, default=NOTHING_FOUND)


def status_of_tumour(report: Report, primary: Primary, card: Record) -> str:
    if _is_benign(card["morphology"]):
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
