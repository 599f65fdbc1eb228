"""The codes that a person can choose from, each with its Chinese name."""

from functools import cache
from itertools import product

from hanmed.tasks.tumor.words.codes import icd10
from hanmed.tasks.tumor.words.kinds import CARCINOMA, UNSPECIFIED, kind_of
from hanmed.tasks.tumor.words.places import UNKNOWN, of_code
from hanmed.tasks.tumor.words.vocabulary import vocabulary

NOWHERE = "C80.9"
_TISSUES = {"skin": "皮肤", "soft": "软组织", "nerve": "周围神经", "node": "淋巴结", "unspecified": ""}
# The kinds that change a place's ICD-10 code, the commonest first.
_DECIDING = (
    *(UNSPECIFIED, "8010/2", "8000/0", "8000/1", "8720/3", "8720/2", "9050/3", "9140/3"),
    *("8170/3", "8160/3", "8970/3", "9120/3", "8800/3", "8180/3", "8500/2", "8520/2"),
)
_MORE_PLACES = {
    "C44.9": "皮肤",
    "C47.9": "周围神经",
    "C49.9": "软组织",
    "C77.9": "淋巴结",
    "C77.8": "多部位淋巴结",
    **{
        f"{code}.8": f"{name}交搭跨越部位"
        for code, name in {"C44": "皮肤", "C47": "周围神经", "C49": "软组织", "C76": "不明确"}.items()
    },
}
# Codes that no wording gives, each with its name and the nearest topography and morphology.
_MORE_CODES = {
    "C22.7": ("肝其他特指的癌", "C22.0", "8180/3"),
    "C45.2": ("心包间皮瘤", "C38.0", "9050/3"),
    "C46.8": ("多器官卡波西肉瘤", NOWHERE, "9140/3"),
    "C81.7": ("其他经典型霍奇金淋巴瘤", "C77.9", "9650/3"),
    "C82.3": ("滤泡性淋巴瘤IIIa级", "C77.9", "9698/3"),
    "C82.4": ("滤泡性淋巴瘤IIIb级", "C77.9", "9698/3"),
    "C82.5": ("弥漫性滤泡中心淋巴瘤", "C77.9", "9690/3"),
    "C82.7": ("其他滤泡性淋巴瘤", "C77.9", "9690/3"),
    "C83.9": ("非滤泡性淋巴瘤", "C77.9", "9591/3"),
    "C84.9": ("成熟T/NK细胞淋巴瘤", "C77.9", "9702/3"),
    "C85.1": ("B细胞淋巴瘤", "C77.9", "9591/3"),
    "C86.4": ("原始NK细胞淋巴瘤", "C77.9", "9727/3"),
    "C88.9": ("恶性免疫增生性疾病", "C42.1", "9591/3"),
    "C93.9": ("单核细胞白血病", "C42.1", "9860/3"),
    "C95.1": ("细胞类型未特指的慢性白血病", "C42.1", "9800/3"),
    "C96.5": ("多灶单系统朗格汉斯细胞组织细胞增生症", NOWHERE, "9751/3"),
    "D05.7": ("乳腺其他原位癌", "C50.9", "8010/2"),
    "D46.0": ("难治性贫血不伴环形铁粒幼细胞", "C42.1", "9980/3"),
}
_MOST_ORGANS = 4  # that a code's name lists


@cache
def topographies() -> dict[str, str]:
    table = vocabulary("topography")
    names = {NOWHERE: UNKNOWN} | _MORE_PLACES
    for name, organ in table["organs"].items():
        names.setdefault(organ["code"], name)
        for code, part in organ.get("parts", {}).items():
            names.setdefault(code, part["name"] if name[0] in part["name"] else name + part["name"])
    for (name, region), (tissue, word) in product(table["regions"].items(), _TISSUES.items()):
        names.setdefault(region[tissue], name + word)
    for name, organ in table["organs"].items():
        names.setdefault(organ.get("overlapping", organ["code"]), f"{name}交搭跨越部位")
    return dict(sorted(names.items()))


@cache
def morphologies() -> dict[str, str]:
    names = {code: entry["name"] for code, entry in vocabulary("morphology").items()}
    return dict(sorted((names | {UNSPECIFIED: "恶性肿瘤", CARCINOMA: "癌"}).items()))


@cache
def codings() -> dict[str, list[tuple[str, str]]]:
    """Each ICD-10 code, with pairs of topography and morphology that give it: the plainest first."""
    places = sorted(topographies(), key=lambda code: (code != NOWHERE, of_code(code).detail))
    own = [kind for kind in map(kind_of, morphologies()) if kind.icd10]
    pairs = [(kind.topography or NOWHERE, kind.code) for kind in sorted(own, key=lambda kind: kind.exactness)]
    by_place = [(place, kind) for kind, place in product(_DECIDING, places)]
    found: dict[str, list[tuple[str, str]]] = {}
    of_the_blood = [pair for pair in pairs if kind_of(pair[1]).is_of_the_blood]
    for place, kind in (*of_the_blood, *by_place, *pairs):
        if code := icd10(of_code(place), kind_of(kind)):
            found.setdefault(code, []).append((place, kind))
    return dict(sorted(({code: [(place, kind)] for code, (_, place, kind) in _MORE_CODES.items()} | found).items()))


def _name(pairs: list[tuple[str, str]]) -> str:
    place, kind = pairs[0]
    if kind_of(kind).is_of_the_blood or (kind_of(kind).icd10 and place == NOWHERE):
        return morphologies()[kind]
    organs = list(dict.fromkeys(of_code(own).organ for own, other in pairs if other == kind))
    where = topographies()[place] if len(organs) == 1 or place == NOWHERE else "、".join(organs)
    return ("其他部位" if len(organs) > _MOST_ORGANS else where) + morphologies()[kind]


@cache
def icd10_codes() -> dict[str, str]:
    return {code: _MORE_CODES[code][0] if code in _MORE_CODES else _name(pairs) for code, pairs in codings().items()}
