"""Expands the phrases of phrases.toml, whose header gives the notation."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from hanmed.core.data_files import read_table
from hanmed.core.segments import Segment
from hanmed.tasks.tumor.augmentation.spelling import CHARACTERS, random_size
from hanmed.tasks.tumor.schema import METASTATIC_SITE, PRIMARY_SITE, PRIMARY_SIZE
from hanmed.tasks.tumor.words.anatomy import Organ, organs

FOLDER = Path(__file__).parent
_MARKS = {"【": PRIMARY_SITE, "〖": PRIMARY_SIZE, "〔": METASTATIC_SITE}
_ALTERNATIVES = re.compile("<([^<>]*)>")


@cache
def table(name: str) -> dict[str, Any]:
    return read_table(FOLDER / f"{name}.toml")


def characters() -> str:
    """Every character that an invented report can have."""
    return CHARACTERS + str(organs()) + "".join(str(table(path.stem)) for path in sorted(FOLDER.glob("*.toml")))


def fill(template: str, random: Random, slots: Mapping[str, str] | None = None) -> str:
    """The template with every choice made. Its marks stay in it."""
    while (chosen := _ALTERNATIVES.sub(lambda match: random.choice(match[1].split("|")), template)) != template:
        template = chosen
    return re.sub(r"\{(\w+)\}", lambda match: phrase(match[1], random, slots), template)


def phrase(name: str, random: Random, slots: Mapping[str, str] | None = None) -> str:
    if slots and name in slots:
        return slots[name]
    if name in ("size", "length", "S", "T"):
        size = random_size(random, 1 if name in ("length", "T") else random.choice([1, 2, 2, 3]))
        return f"〖{size}〗" if name.isupper() else size
    if name == "other":
        return random_site(random_organ(random), random)[0]
    return fill(random.choice(table("phrases")[name]), random, slots)


def unmark(marked: str) -> list[Segment]:
    parts = re.split("([【〖〔][^】〗〕]*)[】〗〕]", marked)
    return [Segment(part[1:], _MARKS[part[0]]) if at % 2 else Segment(part) for at, part in enumerate(parts) if part]


def random_organ(random: Random) -> Organ:
    """The organs with more named parts are also the commoner sites."""
    return random.choices(list(organs().values()), [2 + len(organ.parts) for organ in organs().values()])[0]


def random_site(organ: Organ, random: Random) -> tuple[str, str]:
    """A site in the organ, and the plainer name that a diagnosis would use for it."""
    side = phrase("side", random)
    if organ.parts and random.random() < 0.65:
        site = random.choice(organ.parts).format(side)
        return site, side * (organ.paired and site.startswith(side) and random.random() < 0.5) + organ.name
    name = random.choice([organ.name, organ.name, *organ.names])
    return side * (organ.paired and (name == "乳" or random.random() < 0.85)) + name, organ.name
