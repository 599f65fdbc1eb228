"""Morphologies: what a tumour is, and so whether it is malignant, in situ or benign."""

import re
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from hanmed.tasks.tumor.words.vocabulary import vocabulary

UNSPECIFIED, CARCINOMA = "8000/3", "8010/3"
# From the vaguest. Any other kind is more exact than all of these.
_VAGUE = (
    (UNSPECIFIED, "8000/1", "8001/3", "8002/3", "8004/3"),
    (CARCINOMA, "9590/3", "9800/3", "8800/3", "8010/2", "9960/3", "9975/3"),
    ("8046/3", "9591/3", "9801/3", "9380/3", "8020/3"),
    ("8140/3", "8070/3", "8312/3", "9650/3", "9989/3", "9861/3", "8120/3"),
)
_COMBINED = ("8180/3", "8244/3", "8154/3", "8045/3", "8560/3", "8980/3", "8323/3", "8522/3", "9085/3")
_LINEAGES = ((("C92", "C93", "C94", "D4"), "myeloid"), (("C90",), "plasma"), (("C95",), "any"))


@dataclass(frozen=True)
class Kind:
    code: str
    name: str | None = None
    topography: str | None = None  # where it is, if no site is named
    usual: str | None = None  # where it most often is, if no more than that organ is named
    icd10: str | None = None  # wherever it is
    tissue: str | None = None
    by_organ: dict[str, str] = field(default_factory=dict, compare=False)
    by_grade: dict[str, str] = field(default_factory=dict, compare=False)

    @property
    def behaviour(self) -> int:
        """0 is benign, 1 uncertain, 2 in situ and 3 malignant."""
        return int(self.code[-1])

    @property
    def is_of_the_blood(self) -> bool:
        """Lymphomas, leukaemias and their kin, which are one tumour wherever they are found."""
        return self.code >= "9590"

    @property
    def is_a_lymphoma(self) -> bool:
        return "9590" <= self.code < "9730"

    @property
    def is_a_carcinoma(self) -> bool:
        return "8010" <= self.code < "8580"

    @property
    def is_combined(self) -> bool:
        """A mixed tumour, whose parts a report goes on to name."""
        return self.code in _COMBINED

    @property
    def lineage(self) -> str | None:
        """Of a blood cancer. A leukaemia of no stated kind has `any`."""
        if not self.is_of_the_blood:
            return None
        return next((name for codes, name in _LINEAGES if (self.icd10 or "").startswith(codes)), "lymphoid")

    @cached_property
    def exactness(self) -> int:
        return next((level for level, codes in enumerate(_VAGUE) if self.code in codes), len(_VAGUE))


@cache
def kind_of(code: str) -> Kind:
    entry = vocabulary("morphology").get(code, {})
    return Kind(code, **{key: value for key, value in entry.items() if key not in ("words", "ambiguous", "by_word")})


@cache
def words() -> dict[str, tuple[Kind, bool]]:
    """Each wording without its optional characters, with its kind and whether it often means something else."""
    found: dict[str, tuple[Kind, bool]] = {}
    for code, entry in vocabulary("morphology").items():
        for is_ambiguous, own in (
            (True, entry.get("ambiguous", [])),
            (False, [entry["name"].lower(), *entry["words"]]),
        ):
            found |= dict.fromkeys(map(spelt, own), (kind_of(code), is_ambiguous))
        for word, changes in entry.get("by_word", {}).items():
            found[word] = replace(kind_of(code), **changes), False
    return found


_ROMAN = dict(zip("ⅡⅢⅣⅥⅱⅲⅳⅵ", ["ii", "iii", "iv", "vi"] * 2, strict=True))
# What a wording may have or lack, and what it may spell in two ways.
_RESPELT = {**dict.fromkeys("性型- ", ""), **_ROMAN, "粘": "黏", "磷": "鳞"}
_RESPELLING = re.compile(f"[{re.escape(''.join(_RESPELT))}]")  # quicker than str.translate on Chinese text
CHANGES_LENGTH = re.compile(f"[-性型 {''.join(_ROMAN)}]")


def spelt(text: str) -> str:
    """As the vocabulary spells it."""
    return _RESPELLING.sub(lambda match: _RESPELT[match[0]], text)


def in_ascii(text: str) -> str:
    """With its Roman numerals in letters."""
    return text.translate(str.maketrans(_ROMAN))
