"""The anatomy vocabulary: which organ a site is in, and on which side."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path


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
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {name: Organ(name, **entry) for name, entry in table.items()}


@cache
def _names() -> tuple[re.Pattern[str], dict[str, str]]:
    owners = {name: organ.name for organ in organs().values() for name in (organ.name, *organ.names)}
    # 肾上极 is the kidney's upper pole but 肾上腺 is not, so the longest name wins. 结肠肝曲 is
    # colon and 肺舌段 is lung, so those endings name no organ of their own.
    return re.compile(
        f"(?!肝曲|脾曲|舌[段叶]|(?<=支)气管)(?:{'|'.join(sorted(owners, key=len, reverse=True))})"
    ), owners


def organs_in(text: str) -> list[str]:
    pattern, owners = _names()
    return [owners[name] for name in pattern.findall(text)]


def organ_of(site: str) -> str | None:
    return next(iter(organs_in(site)), None)


def side_of(site: str) -> str | None:
    return next((side for side in "左右" if side in site), None)


def is_whole_organ(site: str) -> bool:
    return site.lstrip("左右双两侧").rstrip("部") in _names()[1]


def is_vaguer(site: str, other: str) -> bool:
    """Whether `other` names the same place more exactly: 右肺 and 右下肺 beside 右肺下叶背段."""
    if len({side_of(site), side_of(other)} - {None}) > 1 or organ_of(other) not in (organ_of(site), None):
        return False
    if not (is_whole_organ(site) or set(site) - set("侧部区脏腺叶") <= set(other)):
        return False

    def exactness(name: str) -> tuple[bool, bool, int]:
        return not is_whole_organ(name), bool(side_of(name)), len(name)

    return exactness(site) < exactness(other)


@cache
def site_pattern() -> re.Pattern[str]:
    """Matches the plain wordings of a site that a diagnosis uses."""
    return re.compile(f"[左右双两]?侧?[上中下]?{_names()[0].pattern}(?:[上中下]叶|部)?")
