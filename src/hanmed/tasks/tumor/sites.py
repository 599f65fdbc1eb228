"""A site's wording as a registry files it: its name, organ, side and ICD-10 category."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from hanmed.tasks.tumor.anatomy import organ_of, organs

_SIDES = {"左": "left", "右": "right", "双": "bilateral"}


class Site(NamedTuple):
    name: str
    organ: str | None
    laterality: str | None


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def _first_match(key: str, text: str) -> str | None:
    return next((value for pattern, value in _table()[key] if re.search(pattern, text)), None)


def _laterality(name: str, organ: str | None) -> str | None:
    """肝右叶 and 右半结肠 have none: a registry records a side only where there are two."""
    if organ in organs() and organs()[organ].paired:
        sides = set(name) & set(_SIDES)
    elif organ is None or organ in _table()["sided"]:
        sides = set(re.findall("(?:^|[及和、])([左右双])", name))
    else:
        return None
    return _SIDES["双" if len(sides) > 1 else sides.pop()] if sides else None


@lru_cache(maxsize=4096)
def read_site(wording: str, implied_organ: str | None = None) -> Site:
    """`implied_organ` serves a wording that leaves its organ unsaid, such as 左外叶."""
    name = wording
    for pattern, replacement in _table()["respellings"]:
        name = re.sub(pattern, replacement, name) or name
    # In 右肺上叶胸膜下, the lung is the organ and the pleura only a landmark.
    head = re.sub("(?<=肺)(.*?)(?:近|胸膜下|纵隔旁).*", r"\1", name)
    organ = _first_match("structures", head) or organ_of(head) or organ_of(wording) or implied_organ
    return Site(name.upper(), organ, _laterality(name, organ))


def icd10(site: Site, diagnosis: str) -> str | None:
    """The three-character category of a malignant primary. `diagnosis` is its tumour word."""
    if site.organ == "皮肤" and "黑色素瘤" in diagnosis:
        return "C43"
    by_organ: str | None = _table()["codes"].get(site.organ)
    return _first_match("codes_by_kind", diagnosis) or _first_match("codes_by_part", site.name) or by_organ
