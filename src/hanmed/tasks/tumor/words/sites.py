"""A site's wording as a registry files it: its name, organ and side."""

import re
from functools import lru_cache
from typing import NamedTuple

from hanmed.tasks.tumor.words.anatomy import organ_of, organs
from hanmed.tasks.tumor.words.places import ILL_DEFINED, place_of
from hanmed.tasks.tumor.words.vocabulary import vocabulary

_SIDES = {"左": "left", "右": "right", "双": "bilateral"}


class Site(NamedTuple):
    name: str
    organ: str | None
    laterality: str | None


def _first_match(key: str, text: str) -> str | None:
    return next((value for pattern, value in vocabulary("sites")[key] if re.search(pattern, text)), None)


def _laterality(name: str, organ: str | None) -> str | None:
    """肝右叶 and 右半结肠 have none: a registry records a side only where there are two."""
    if organ in organs() and organs()[organ].paired:
        sides = set(name) & set(_SIDES)
    elif organ is None or organ in vocabulary("sites")["sided"]:
        sides = set(re.findall("(?:^|[及和、])([左右双])", name))
    else:
        return None
    return _SIDES["双" if len(sides) > 1 else sides.pop()] if sides else None


@lru_cache(maxsize=4096)
def read_site(wording: str, implied_organ: str | None = None) -> Site:
    """`implied_organ` serves a wording that leaves its organ unsaid, such as 左外叶."""
    name = wording
    for pattern, replacement in vocabulary("sites")["respellings"]:
        name = re.sub(pattern, replacement, name) or name
    # In 右肺上叶胸膜下, the lung is the organ and the pleura only a landmark.
    head = re.sub("(?<=肺)(.*?)(?:近|胸膜下|纵隔旁).*", r"\1", name)
    organ = _first_match("structures", head) or organ_of(head) or organ_of(wording)
    if not organ and (place := place_of(wording)) and place.organ != ILL_DEFINED:
        organ = place.organ
    organ = organ or implied_organ
    return Site(name.upper(), organ, _laterality(name, organ))
