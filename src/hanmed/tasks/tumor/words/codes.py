"""ICD-10 from a tumour's place and kind."""

import re

from hanmed.tasks.tumor.words.kinds import Kind
from hanmed.tasks.tumor.words.places import Place, of_code
from hanmed.tasks.tumor.words.vocabulary import vocabulary

_WITHOUT_A_FOURTH = re.compile("C(?:01|07|12|19|20|23|33|37|52|55|56|58|61|64|65|66|73)")
_IN_SITU_BY_PART = {"C19.9": "D01.1", "C53.0": "D06.0", "C53.1": "D06.1", "C53.8": "D06.7", "C21.0": "D01.3"}
_IN_SITU_OF_THE_BREAST = {"8500/2": "D05.1", "8501/2": "D05.1", "8503/2": "D05.1", "8520/2": "D05.0"}
_MESOTHELIOMAS = {"胸膜": "C45.0", "腹膜": "C45.1", "心包": "C45.2", "原发部位不明": "C45.9"}
_MELANOMAS_IN_SITU = {"原发部位不明": "D03.9", "唇": "D03.0", "肛管": "D03.5", "乳腺": "D03.5"}
_KAPOSI = {"C44": "C46.0", "C49": "C46.1", "C05": "C46.2", "C77": "C46.3", "C80": "C46.9"}
_LIVER = {"816": "C22.1", "817": "C22.0", "818": "C22.7", "897": "C22.2", "912": "C22.3"}
_RENUMBERED = {"C42.2": "C26.1", "C42.0": "C96.9", "C42.1": "C96.9", "C42.3": "C96.9", "C42.4": "C96.9"}


def _of_place(place: Place, key: str) -> str | None:
    organ = vocabulary("topography")["organs"].get(place.organ, {})
    code: str | None = organ.get("parts", {}).get(place.code, {}).get(key) or organ.get(key)
    return code


def _is_melanoma(kind: Kind) -> bool:
    return "8720" <= kind.code < "8791"


def _in_situ(place: Place, kind: Kind) -> str:
    is_skin = place.code.startswith("C44")
    if _is_melanoma(kind):
        return f"D03{place.code[3:]}" if is_skin else _MELANOMAS_IN_SITU.get(place.organ, "D03.8")
    if is_skin:
        return f"D04{place.code[3:]}"
    of_the_breast = _IN_SITU_OF_THE_BREAST.get(kind.code) if place.organ == "乳腺" else None
    return of_the_breast or _IN_SITU_BY_PART.get(place.code) or _of_place(place, "in_situ") or "D09.7"


def _malignant(place: Place, kind: Kind) -> str:
    category = place.code[:3]
    if _is_melanoma(kind) and (category in ("C44", "C80") or place.organ == "唇"):
        return "C43.0" if place.organ == "唇" else f"C43{place.code[3:]}"
    if kind.code.startswith("905"):
        return _MESOTHELIOMAS.get(place.organ, "C45.7")
    if kind.code == "9140/3":
        return _KAPOSI.get(category, "C46.7")
    if place.code == "C22.0":
        return _LIVER.get(kind.code[:3]) or ("C22.4" if kind.tissue == "soft" else "C22.9")
    return category if _WITHOUT_A_FOURTH.match(category) else _RENUMBERED.get(place.code, place.code)


def is_registered(place: Place | None, kind: Kind) -> bool:
    return kind.behaviour >= 2 or bool(icd10(place or of_code("C80.9"), kind))


def icd10(place: Place, kind: Kind) -> str | None:
    """None for a tumour that is not registered: a benign or uncertain one outside the brain and its coverings."""
    if kind.icd10 and (kind.is_of_the_blood or place.code.startswith(("C22", "C80"))):
        return kind.icd10
    if kind.behaviour < 2:
        return _of_place(place, "uncertain" if kind.behaviour else "benign")
    return _in_situ(place, kind) if kind.behaviour == 2 else _malignant(place, kind)
