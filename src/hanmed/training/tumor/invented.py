"""Invented, model-labelled reports: the organs, denials and short impressions that real data lacks."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from random import Random

from hanmed.labels import METASTATIC_SITE, PRIMARY_SITE, PRIMARY_SIZE
from hanmed.training.segments import Segment
from hanmed.training.tumor.spelling import CHARACTERS, random_size, restyle
from hanmed.tumor import cues
from hanmed.tumor.anatomy import Organ, organs

Phrase = list[Segment]


@cache
def _phrases() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_name("phrases.toml").read_text("utf-8"))


def characters() -> str:
    words = chain.from_iterable([organ.name, *organ.names, *organ.parts, *organ.kinds] for organ in organs().values())
    return "".join([*chain.from_iterable(_phrases().values()), *words, CHARACTERS])


def expand(name: str, random: Random, slots: Mapping[str, Phrase] | None = None) -> Phrase:
    """A random phrase of this name in phrases.toml."""
    if slots and name in slots:
        return slots[name]
    if name == "size":
        return [Segment(random_size(random))]
    if name == "other":
        return [Segment(random_site(random_organ(random), random)[0])]
    parts = re.split(r"\{(\w+)\}", random.choice(_phrases()[name]))
    return [s for at, part in enumerate(parts) for s in (expand(part, random, slots) if at % 2 else [Segment(part)])]


def words(name: str, random: Random) -> str:
    return "".join(segment.text for segment in expand(name, random))


def random_organ(random: Random) -> Organ:
    """The organs with more named parts are also the commoner sites."""
    return random.choices(list(organs().values()), [2 + len(organ.parts) for organ in organs().values()])[0]


def random_site(organ: Organ, random: Random) -> tuple[str, str]:
    """A site in the organ, and the plainer name that a diagnosis would use for it."""
    side = words("side", random)
    if organ.parts and random.random() < 0.65:
        site = random.choice(organ.parts).format(side)
        return site, side * (organ.paired and site.startswith(side) and random.random() < 0.5) + organ.name
    name = random.choice([organ.name, organ.name, *organ.names])
    return side * (organ.paired and (name == "乳" or random.random() < 0.85)) + name, organ.name


def _primary(random: Random, *, described: bool) -> tuple[list[Phrase], Phrase]:
    """The findings and the diagnosis of a primary tumour."""
    organ = random_organ(random)
    site, plain = random_site(organ, random)
    is_carcinoma = organ.name not in ("脑", "骨", "脾", "腹膜后", "胸膜")
    named_kind = organ.kinds and (not is_carcinoma or random.random() < 0.25)
    slots = {
        "P": [Segment(site, PRIMARY_SITE)],
        "S": [Segment(random_size(random), PRIMARY_SIZE)],
        "organ": [Segment(plain, PRIMARY_SITE)],
        "cancer": [Segment(random.choice(organ.kinds) if named_kind else words("cancer", random))],
    }
    if not described:
        return [], expand("sized_diagnosis" if random.random() < 0.15 else "diagnosis", random, slots)
    finding = expand("hollow_finding" if organ.hollow else "solid_finding", random, slots)
    return [finding], expand("organ_diagnosis" if random.random() < 0.4 else "diagnosis", random, slots)


def _metastases(random: Random) -> tuple[list[Phrase], Phrase]:
    count = random.choice([1, 1, 1, 2, 2, 3])
    in_nodes = random.random() < 0.45
    sites = list(dict.fromkeys(words("station" if in_nodes else "distant", random) for _ in range(count)))
    first = [Segment(sites[0])]
    finding = expand("node_finding" if in_nodes else "spread_finding", random, {"other": first, "station": first})
    if in_nodes:
        sites[-1] += words("nodes", random)
        if len(sites) > 1 and random.random() < 0.3:  # 肺门及纵隔淋巴结 is one value
            sites[-2:] = ["及".join(sites[-2:])]
    listed = []
    for number, site in enumerate(sites, 1):
        last_joint = not in_nodes and number == len(sites) and random.random() < 0.4
        listed += [Segment("及" if last_joint else "、"), Segment(site, METASTATIC_SITE)]
    return [finding], expand("node_metastasis" if in_nodes else "metastasis", random, {"M": listed[1:]})


def _benign(random: Random) -> tuple[list[Phrase], Phrase]:
    slots = {"other": expand("other", random)}
    return [expand("benign_mass", random, slots)], expand("benign_diagnosis", random, slots)


def is_background(sentence: Phrase) -> bool:
    """Whether a sentence of a real report could stand in any report without changing its labels."""
    text = "".join(segment.text for segment in sentence).lower()
    telling = cues.pattern("malignant", "tumour", "metastasis", "mass", "treated")
    return not any(segment.label for segment in sentence) and len(text) < 100 and not telling.search(text)


def report(random: Random, background: Sequence[Phrase] = ()) -> list[Segment]:
    """`background` holds real sentences to mix into the findings, so that they read like real ones."""
    described = random.random() < 0.55
    kind = random.choices(["primary", "metastases", "none"], [70, 8, 22])[0]
    parts = [_primary(random, described=described)] if kind == "primary" else []
    if kind != "none":
        parts += [_metastases(random) for _ in range(random.choice([0, 0, 1, 1, 2]) + (kind == "metastases"))]
    if random.random() < (0.6 if kind == "none" else 0.15):
        parts.append(_benign(random))
    findings = [finding for part, _ in parts for finding in part]
    impression = [diagnosis for _, diagnosis in parts]
    fillers = ["benign", "benign", "advice", "no_spread", "no_spread", "not_spread", "no_cancer", "normal"]
    for _ in range(random.randint(kind == "none", 3)):
        name = random.choice(fillers if kind != "none" else ["benign", "normal", "no_cancer", "no_cancer"])
        impression.insert(
            random.randint(min(name != "no_cancer", len(impression)), len(impression)), expand(name, random)
        )
    for _ in range(random.choice([0, 0, 1, 2, 3, 5])):
        name = random.choice(["normal", "normal", "benign_finding", "node_finding"])
        findings.insert(random.randint(0, len(findings)), expand(name, random))
    for sentence in random.choices(background, k=random.choice([0, 2, 5, 8])) if background else []:
        findings.insert(random.randint(0, len(findings)), [Segment("".join(s.text for s in sentence).rstrip("。"))])

    joints = random.choice([["，"], ["，", "。"], ["。"], ["；"], ["，", "；", "。"], ["\n"], [""]])
    numbered = joints[0] in ("。", "；", "\n") and random.random() < 0.4
    sections: list[Phrase] = [[], []]
    for number, phrase in enumerate(impression, 1):
        end = random.choice(joints if number < len(impression) else ["。", "。", ""])
        sections[0] += [Segment(f"{number}." * numbered), *phrase, Segment(end)]
    for phrase in findings if described else []:
        sections[1] += [*phrase, Segment(random.choice("。。。；"))]
    if random.random() < 0.65:
        sections.reverse()
    opening = expand("opening", random) if random.random() < 0.15 else []
    return restyle([*opening, *sections[0], *sections[1]], random)
