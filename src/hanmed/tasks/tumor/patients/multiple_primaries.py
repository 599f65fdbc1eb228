"""Which of a patient's cards are one tumour, by IARC's International Rules for Multiple Primary Cancers (2004)."""

from bisect import bisect_right

from hanmed.core.schema import Record
from hanmed.tasks.tumor.words.kinds import kind_of
from hanmed.tasks.tumor.words.places import are_neighbours, of_code
from hanmed.tasks.tumor.words.vocabulary import vocabulary

UNPLACED = ("C80", "C76")
_ANY_CARCINOMA, _ANY_KIND = 5, 17  # Table 2's groups for a kind that is not specified


def _site_group(tumor: Record) -> str:
    category: str = tumor["topography"][:3]
    return next((group[0] for group in vocabulary("multiple_primaries")["sites"] if category in group), category)


def _kind_group(tumor: Record) -> int:
    starts, groups = zip(*vocabulary("multiple_primaries")["kinds"], strict=True)
    return int(groups[bisect_right(starts, int(tumor["morphology"][:4])) - 1])


def _are_of_one_kind(first: Record, second: Record) -> bool:
    low, high = sorted((_kind_group(first), _kind_group(second)))
    return low == high or high in (_ANY_CARCINOMA, _ANY_KIND)


def is_proven(tumor: Record) -> bool:
    return tumor["basis"] in ("histology", "cytology")


def are_one(known: Record, other: Record) -> bool:
    """`known` rests on evidence at least as good. Time and side make no second tumour."""
    kinds = kind_of(known["morphology"]), kind_of(other["morphology"])
    if all(kind.is_of_the_blood for kind in kinds):
        lineages = {kind.lineage for kind in kinds}
        is_hodgkin = {_kind_group(own) == 11 for own in (known, other) if own["morphology"] != "9590/3"}
        return "any" in lineages or (len(lineages) == 1 and len(is_hodgkin) < 2)
    is_one_site = _site_group(known) == _site_group(other)
    # Imaging only guesses at a kind, and may take the sigmoid for the rectum.
    is_a_guess = not is_proven(other) and (other["certainty"] != "definite" or not other["histology"])
    if is_a_guess and is_one_site:
        return True
    if is_a_guess and other["certainty"] != "definite":
        return are_neighbours({of_code(known["topography"]).organ}, {of_code(other["topography"]).organ})
    return is_one_site and not any(kind.is_of_the_blood for kind in kinds) and _are_of_one_kind(known, other)
