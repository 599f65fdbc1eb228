"""Invented, model-labelled reports: the organs, denials and short impressions that real data lacks."""

import re
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from hanmed.core.segments import Segment
from hanmed.tasks.tumor.augmentation.grammar import fill, phrase, random_organ, random_site, table, unmark
from hanmed.tasks.tumor.augmentation.spelling import restyle
from hanmed.tasks.tumor.words import cues

_WRITTEN_SHARE = 0.65  # of lesions that come from an organ's own cases, and not from the general phrases


class _Lesion(NamedTuple):
    finding: str
    diagnosis: str


def _case(name: str, random: Random, *, described: bool) -> _Lesion:
    cases = table(name)["cases"]
    [case] = random.choices(cases, [case.get("weight", 1) for case in cases])
    slots = dict(zip("LR", random.sample("左右", 2), strict=True))
    slots["site"] = fill(random.choice(case["sites"]), random, slots)
    finding = fill(random.choice(case["findings"]), random, slots)
    diagnosis = fill(random.choice(case["diagnoses"]), random, slots)
    if not described and "【" in finding and "【" not in diagnosis:  # only the findings named the site
        diagnosis = f"{finding}，{diagnosis}"
    return _Lesion(finding, diagnosis)


def _primary(random: Random, *, described: bool) -> _Lesion:
    if random.random() < _WRITTEN_SHARE:
        return _case("primaries", random, described=described)
    organ = random_organ(random)
    site, plain = random_site(organ, random)
    is_carcinoma = organ.name not in ("脑", "骨", "脾", "腹膜后", "胸膜")
    slots = {"P": f"【{site}】", "organ": f"【{plain}】"}
    if organ.kinds and (not is_carcinoma or random.random() < 0.25):
        slots["cancer"] = random.choice(organ.kinds)
    if not described:
        return _Lesion("", phrase("sized_diagnosis" if random.random() < 0.15 else "diagnosis", random, slots))
    finding = phrase("hollow_finding" if organ.hollow else "solid_finding", random, slots)
    return _Lesion(finding, phrase("organ_diagnosis" if random.random() < 0.4 else "diagnosis", random, slots))


def _metastases(random: Random) -> _Lesion:
    if random.random() < _WRITTEN_SHARE:
        return _case("secondaries", random, described=True)
    count = random.choice([1, 1, 2, 2, 3, 4])
    in_nodes = random.random() < 0.45
    sites = list(dict.fromkeys(phrase("station" if in_nodes else "distant", random) for _ in range(count)))
    finding = phrase("node_finding" if in_nodes else "spread_finding", random, {"other": sites[0], "station": sites[0]})
    if in_nodes:
        sites[-1] += phrase("nodes", random)
        if len(sites) > 1 and random.random() < 0.3:  # 肺门及纵隔淋巴结 is one value
            sites[-2:] = ["及".join(sites[-2:])]
    listed = "、".join(f"〔{site}〕" for site in sites)
    if not in_nodes and random.random() < 0.4:
        listed = "及".join(listed.rsplit("、", 1))
    return _Lesion(finding, phrase("node_metastasis" if in_nodes else "metastasis", random, {"M": listed}))


def _benign(random: Random) -> _Lesion:
    slots = {"other": phrase("other", random)}
    return _Lesion(phrase("benign_mass", random, slots), phrase("benign_diagnosis", random, slots))


def is_background(sentence: Sequence[Segment]) -> bool:
    """Whether a sentence of a real report could stand in any report without changing its labels."""
    text = "".join(segment.text for segment in sentence).lower()
    telling = cues.pattern("malignant", "tumour", "suspicious_grade", "metastasis", "mass", "treated").search(text)
    return not (
        any(segment.label for segment in sentence) or len(text) >= 100 or telling or re.search("[【〖〔]", text)
    )


def _lesions(kind: str, random: Random, *, described: bool) -> list[_Lesion]:
    lesions = [_primary(random, described=described)] if kind == "primary" else []
    if kind != "none":
        lesions += [_metastases(random) for _ in range(random.choice([0, 0, 0, 1, 1, 2]) + (kind == "metastases"))]
    if random.random() < (0.6 if kind == "none" else 0.1):
        lesions.append(_benign(random))
    for _ in range(random.choice([0, 0, 1, 2, 3])):
        lesions.insert(random.randint(random.random() < 0.8, 9), _case("incidentals", random, described=True))
    return lesions


def report(random: Random, background: Sequence[str] = ()) -> list[Segment]:
    """`background` holds real sentences to mix into the findings, so that they read like real ones."""
    described = random.random() < 0.65
    [kind] = random.choices(["primary", "metastases", "none"], [74, 8, 18])
    lesions = _lesions(kind, random, described=described)
    findings, impression = [lesion.finding for lesion in lesions], [lesion.diagnosis for lesion in lesions]
    if random.random() < 0.4:  # findings go by anatomy, and an impression by importance
        random.shuffle(findings)
    fillers = ["benign", "advice", "no_spread", "no_spread", "not_spread", "no_cancer", "normal"]
    for _ in range(random.randint(kind == "none", 2)):
        name = random.choice(fillers if kind != "none" else ["benign", "normal", "no_cancer", "no_cancer"])
        earliest = min(name != "no_cancer", len(impression))
        impression.insert(random.randint(earliest, len(impression)), phrase(name, random))
    others = [
        phrase(random.choice(["normal", "normal", "benign_finding"]), random) for _ in range(random.randint(0, 3))
    ]
    others += random.choices(background, k=random.choice([0, 0, 2, 5])) if background else []
    for sentence in others:
        findings.insert(random.randint(0, len(findings)), sentence.rstrip("。"))

    joints = random.choice([["，"], ["，", "。"], ["。"], ["。"], ["；"], ["，", "；", "。"], ["\n"], [""], ["", "。"]])
    numbered = joints[0] in ("。", "；", "\n") and random.random() < 0.4
    ends = [*random.choices(joints, k=len(impression) - 1), random.choice(["。", "。", ""])]
    sections = [
        "".join(f"{n + 1}." * numbered + diagnosis + ends[n] for n, diagnosis in enumerate(impression)),
        "".join(finding + random.choice("。。。。；，") for finding in findings if described),
    ]
    if random.random() < 0.7:
        sections.reverse()
    opening = phrase("opening", random) if random.random() < 0.15 else ""
    return restyle(unmark(opening + "".join(sections)), random)
