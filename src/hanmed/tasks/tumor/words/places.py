"""Topography: from the anatomical words of a phrase to an organ, a side and an ICD-O-3 code."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from hanmed.core.lexicon import Lexicon
from hanmed.tasks.tumor.words.vocabulary import vocabulary

SKIN, SOFT_TISSUE, NERVE, NODES, ILL_DEFINED, UNKNOWN = (
    "皮肤",
    "软组织",
    "周围神经",
    "淋巴结",
    "不明确部位",
    "原发部位不明",
)
# Each tissue's organ, and its code where no region is named.
_TISSUES = {
    "skin": (SKIN, "C44.9"),
    "soft": (SOFT_TISSUE, "C49.9"),
    "nerve": (NERVE, "C47.9"),
    "node": (NODES, "C77.9"),
    "unspecified": (ILL_DEFINED, "C76.7"),
}
_BY_CATEGORY = {code[:3]: organ for organ, code in _TISSUES.values()}
_REGION_OF_A_BONE = {
    "C40.0": "上肢",
    "C40.1": "上肢",
    "C40.2": "下肢",
    "C40.3": "下肢",
    "C41.0": "头",
    "C41.1": "面",
    "C41.2": "背",
    "C41.3": "胸壁",
    "C41.4": "盆腔",
}
# In 右肺上叶胸膜下 and 距幽门, the second word only says where in the first.
_LANDMARK_AFTER = re.compile("下(?![叶段极端唇颌肺部])|[旁周]|[前后上外内]方|间隙|侧(?=[壁缘]?$)")
_LANDMARK_BEFORE = ("近", "距", "邻", "靠", "贴")
_SIDE = re.compile("(双|两|左右)|(左)|(右)")


class Word(NamedTuple):
    start: int
    end: int
    kind: str  # organ, part, region or tissue
    name: str  # of its organ, region or tissue
    code: str


class Place(NamedTuple):
    organ: str
    code: str
    side: str | None = None
    detail: int = 0  # 0 names an organ, 1 a stretch of it, and 2 one part
    is_vague: bool = False  # it yields to a neighbouring organ


def are_neighbours(first: set[str], second: set[str]) -> bool:
    """Whether reports often place one tumour in both."""
    groups = vocabulary("topography")["neighbours"]
    return any(not first.isdisjoint(group) and not second.isdisjoint(group) for group in groups)


@cache
def _lexicon() -> Lexicon[tuple[str, str, str] | None]:
    table = vocabulary("topography")
    values: dict[str, tuple[str, str, str] | None] = dict.fromkeys(table["not_sites"])
    for name, words in table["tissues"].items():
        values |= dict.fromkeys(words, ("tissue", name, ""))
    for name, region in table["regions"].items():
        values |= dict.fromkeys(region["words"], ("region", name, ""))
    for name, organ in table["organs"].items():
        values |= dict.fromkeys(organ["words"], ("organ", name, organ["code"]))
        for code, part in organ.get("parts", {}).items():
            values |= dict.fromkeys(part.get("words", []), ("part", name, code))
    return Lexicon(values)


@cache
def _parts_within(organ: str) -> Lexicon[str]:
    parts = vocabulary("topography")["organs"][organ].get("parts", {})
    return Lexicon({word: code for code, part in parts.items() for word in part.get("within", [])} or {"\0": ""})


def site_words(text: str) -> list[Word]:
    return [Word(start, end, *value) for start, end, value in _lexicon().find(text) if value]


def in_tissue(tissue: str, region: str | None, side: str | None = None) -> Place:
    organ, code = _TISSUES[tissue]
    code = vocabulary("topography")["regions"][region][tissue] if region else code
    return Place(
        _BY_CATEGORY.get(code[:3], organ), code, side, detail=2 if region else 0, is_vague=organ == ILL_DEFINED
    )


@cache
def of_code(code: str) -> Place:
    for name, organ in vocabulary("topography")["organs"].items():
        if code == organ["code"] or code in organ.get("parts", {}):
            return Place(name, code, detail=0 if code == organ["code"] else 2)
    return Place(_BY_CATEGORY.get(code[:3], UNKNOWN), code)


def _side(phrase: str) -> str | None:
    sides = {match.lastindex for match in _SIDE.finditer(phrase)}
    return None if not sides else "bilateral" if len(sides) > 1 or 1 in sides else "left" if 2 in sides else "right"


def part_of(organ: str, phrase: str, words: Sequence[Word] = ()) -> Place:
    """The place in an organ that a phrase names. One that names two parts spans them."""
    about = vocabulary("topography")["organs"][organ]
    named = [(word.start, word.end, word.code) for word in words if word.name == organ and word.kind == "part"]
    covered = {at for start, end, _ in named for at in range(start, end)}
    named += (found for found in _parts_within(organ).find(phrase) if covered.isdisjoint(range(*found[:2])))
    table = vocabulary("topography")
    exact = [found for found in named if phrase[found[0] : found[1]] not in table["loose"]]
    codes = list(dict.fromkeys(code for _, _, code in sorted(exact or named)))
    codes = [code for code in codes if code not in table["aspects"]] or codes
    side = _side(phrase) if about.get("paired") else None
    spans_parts = len(codes) > 1 and len({code[:3] for code in codes}) == 1
    if "overlapping" in about and (spans_parts or "跨越" in phrase):
        return Place(organ, codes[0][:4] + "8" if codes else about["overlapping"], side, detail=2)
    if not codes:
        is_vague = organ in table["vague"] or any(word in phrase for word in table["loose"])
        return Place(organ, about["code"], side, is_vague=is_vague)
    return Place(organ, codes[0], side, detail=2 if exact else 1)


@lru_cache(maxsize=8192)
def place_of(phrase: str, tissue: str | None = None) -> Place | None:
    """`tissue` is the one in which a tumour of its kind arises, if the phrase names only a region of the body."""
    words = site_words(phrase)
    own = [
        w for w in words if not (_LANDMARK_AFTER.match(phrase, w.end) or phrase.endswith(_LANDMARK_BEFORE, 0, w.start))
    ]
    named = [word for word in own if word.kind in ("organ", "part")]
    tissues = [word.name for word in words if word.kind == "tissue" and (word in own or word.name == "node")]
    regions = [word.name for word in words if word.kind == "region"]
    regions += (_REGION_OF_A_BONE[word.code] for word in words if word.code in _REGION_OF_A_BONE)
    if regions and phrase.endswith("神经") and not named:
        tissues.append("nerve")
    if "node" in tissues or (tissues and (not named or (regions and named[-1].name == "骨"))):
        return in_tissue("node" if "node" in tissues else tissues[-1], regions[-1] if regions else None, _side(phrase))
    if regions and not named and (tissue != "bone" or not any(word.name == "骨" for word in words)):
        return in_tissue(tissue if tissue in _TISSUES else "unspecified", regions[-1], _side(phrase))
    if not (named := named or [word for word in words if word.kind in ("organ", "part")]):
        return None
    is_list = any(joint in phrase[named[0].end : named[-1].start] for joint in "、及和与")
    return part_of((named[0] if is_list else named[-1]).name, phrase, own or words)
