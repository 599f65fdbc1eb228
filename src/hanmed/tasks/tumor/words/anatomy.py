"""The anatomy vocabulary: which organ a site is in, and on which side."""

import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hanmed.core.data_files import read_table

# These contain an organ's name without meaning it: 结肠肝曲 is colon, and 舌段 is lung.
_NO_ORGAN = ["肝曲", "脾曲", "舌段", "舌叶", "支气管", "骨质"]


@dataclass(frozen=True)
class Organ:
    name: str
    names: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)
    paired: bool = False
    hollow: bool = False


@cache
def organs() -> dict[str, Organ]:
    table = read_table(Path(__file__).with_suffix(".toml"))
    return {name: Organ(name, **entry) for name, entry in table.items()}


class Mention(NamedTuple):
    start: int
    end: int
    organ: str


def organ_names() -> dict[str, str | None]:
    """Each name with its organ, or with none if it only looks like one's."""
    return {**dict.fromkeys(_NO_ORGAN), **_names()[1]}


@cache
def _names() -> tuple[re.Pattern[str], dict[str, str]]:
    owners = {name: organ.name for organ in organs().values() for name in (organ.name, *organ.names)}
    # 肾上极 is the kidney's upper pole but 肾上腺 is not, so the longest name wins.
    return re.compile("|".join(sorted([*owners, *_NO_ORGAN], key=len, reverse=True))), owners


def mentions(text: str) -> list[Mention]:
    pattern, owners = _names()
    return [Mention(*match.span(), owners[match[0]]) for match in pattern.finditer(text) if match[0] in owners]


def organ_of(site: str) -> str | None:
    return next((mention.organ for mention in mentions(site)), None)


def side_of(site: str) -> str | None:
    return next((side for side in "左右" if side in site), None)


def on_opposite_sides(site: str, other: str) -> bool:
    return {side_of(site), side_of(other)} == {"左", "右"}


def is_whole_organ(site: str) -> bool:
    return site.lstrip("左右双两侧").rstrip("部") in _names()[1]


def is_vaguer(site: str, other: str) -> bool:
    """Whether `other` names the same place more exactly: 右肺 and 右下肺 beside 右肺下叶背段."""
    if on_opposite_sides(site, other) or organ_of(other) not in (organ_of(site), None):
        return False
    if not (is_whole_organ(site) or set(site) - set("侧部区脏腺叶") <= set(other)):
        return False

    def exactness(name: str) -> tuple[bool, bool, int]:
        return not is_whole_organ(name), bool(side_of(name)), len(name)

    return exactness(site) < exactness(other)


@cache
def site_pattern() -> re.Pattern[str]:
    """Matches the plain wordings of a site that a diagnosis uses."""
    return re.compile(f"[左右双两]?侧?[上中下]?(?:{_names()[0].pattern})(?:[上中下]叶|部)?")
