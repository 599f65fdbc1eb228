"""Sets one value of a card, and brings those that depend on it into line: name, side and codes never disagree."""

import re
from datetime import date
from typing import Any

from hanmed.core.errors import HanmedError
from hanmed.core.schema import Record
from hanmed.tasks.tumor.words.catalogue import codings, morphologies, topographies
from hanmed.tasks.tumor.words.codes import icd10
from hanmed.tasks.tumor.words.kinds import CARCINOMA, UNSPECIFIED, kind_of, spelt, words
from hanmed.tasks.tumor.words.places import NODES, of_code, place_of
from hanmed.tasks.tumor.words.vocabulary import vocabulary

_SIDES = {"left": "左", "right": "右", "bilateral": "双", None: ""}
_A_SIDE = re.compile("(?:左右|[左右双两])(侧?)")


def _is_sided(topography: str) -> bool:
    organ = of_code(topography).organ
    is_in_a_tissue = topography[:3] in ("C44", "C47", "C49", "C76")
    return organ != NODES and (is_in_a_tissue or vocabulary("topography")["organs"].get(organ, {}).get("paired", False))


def _with_side(name: str, side: str | None) -> str:
    if _A_SIDE.search(name):
        return _A_SIDE.sub(lambda match: _SIDES[side] + (match[1] if side else ""), name)
    return _SIDES[side] + name


def _set_topography(card: Record, code: str) -> None:
    if code != card["topography"]:
        side = card["laterality"] if _is_sided(code) else None
        card.update(topography=code, laterality=side, site=_SIDES[side] + topographies().get(code, code))


def _set_morphology(card: Record, code: str) -> None:
    if code != card["morphology"]:
        card.update(morphology=code, histology=None if code in (UNSPECIFIED, CARCINOMA) else morphologies().get(code))


def _set_icd10(card: Record, code: str) -> None:
    """It changes the place alone if that will do, else the kind alone, and else both."""
    place, kind = card["topography"], card["morphology"]
    pairs = codings().get(code, [])
    tried = [(place, kind), *((other, kind) for other, _ in pairs), *((place, other) for _, other in pairs), *pairs]
    fitting = (pair for pair in tried if icd10(of_code(pair[0]), kind_of(pair[1])) == code)
    place, kind = next(fitting, pairs[0] if pairs else (place, kind))
    _set_topography(card, place)
    _set_morphology(card, kind)
    card["icd10"] = code


def set_value(card: Record, key: str, value: Any) -> None:
    before = card["topography"], card["morphology"]
    if key == "icd10":
        _set_icd10(card, value or card["icd10"])
        return
    if key == "topography":
        _set_topography(card, value)
    elif key == "morphology":
        _set_morphology(card, value)
    elif key == "site" and (place := place_of((value or "").lower())):
        card.update(
            topography=place.code, laterality=place.side or (card["laterality"] if _is_sided(place.code) else None)
        )
    elif key == "histology" and (known := words().get(spelt((value or "").lower()))):
        card["morphology"] = known[0].code
    elif key == "laterality" and card["site"] and _is_sided(card["topography"]):  # 肝右叶 has no side
        card["site"] = _with_side(card["site"], value)
    card[key] = value
    if (card["topography"], card["morphology"]) != before:
        card["icd10"] = icd10(of_code(card["topography"]), kind_of(card["morphology"]))


def check(card: Record) -> None:
    try:
        date.fromisoformat(f"{card['date'] or 2000}-01-01"[:10])
    except ValueError:
        raise HanmedError("That month has no such day.") from None
    if not card["icd10"]:
        raise HanmedError("A benign or uncertain tumour there is not registered. Remove its card instead.")
    if None not in (positive := card["nodes_positive"], examined := card["nodes_examined"]) and positive > examined:
        raise HanmedError("There cannot be more positive nodes than examined ones.")
