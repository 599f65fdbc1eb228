"""The ways in which hospitals spell the same report."""

import re
from random import Random

from hanmed.core.segments import Segment

_TIMES = ["×", "×", "*", "x", "X", " x ", " × "]
_UNITS = ["cm", "cm", "cm", "CM", "mm", "mm", "厘米", "毫米", "㎝", "㎜", " cm", " mm"]
_FOR_CANCER = ["ca", "Ca", "CA", "cancer", "MT", " ca", "carcinoma"]
CHARACTERS = "".join([*_TIMES, *_UNITS, *_FOR_CANCER, "0123456789.,;:?!()、。及左右侧"])


def random_size(random: Random, dimensions: int) -> str:
    unit = random.choice(_UNITS)
    in_millimetres = unit.strip() in ("mm", "毫米", "㎜")
    decimals = random.choice([0, 0, 1] if in_millimetres else [1, 1, 1, 2, 0])
    numbers = [random.uniform(0.6, 9) * (10 if in_millimetres else 1) for _ in range(dimensions)]
    joint = unit * (random.random() < 0.5) + random.choice(_TIMES)
    return joint.join(f"{number:.{decimals}f}" for number in numbers) + unit


def restyle(segments: list[Segment], random: Random) -> list[Segment]:
    """Sometimes another word for 癌, and sometimes sentences that run on without punctuation."""
    cancer = random.choice(_FOR_CANCER) if random.random() < 0.25 else "癌"
    unpunctuated = random.choice([0, 0, 0, 0, 0.3, 0.8])

    def respell(text: str) -> str:
        text = re.sub("(?<![鳞状性皮样])(?<![化管囊]腺)癌(?![栓细])", cancer, text)
        return re.sub("[。;；](?:\\d[.、])?", lambda mark: mark[0] * (random.random() >= unpunctuated), text)

    return [segment if segment.label else Segment(respell(segment.text)) for segment in segments]
