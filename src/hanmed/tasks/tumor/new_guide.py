"""The tables for the guide of a model that is about to be trained."""

from pathlib import Path
from typing import Any

from hanmed.core.data_files import read_table
from hanmed.tasks.tumor.guide import tables_of_formats_1_and_2
from hanmed.tasks.tumor.words import cues
from hanmed.tasks.tumor.words.anatomy import organ_names, organs


def new_tables() -> dict[str, Any]:
    own = read_table(Path(__file__).with_name("guide.toml"))
    patterns = tables_of_formats_1_and_2()["cues"]
    patterns["always_read"] = "|".join([patterns["always_read"], *own["always_read"]])
    return {
        "organs": organ_names(),
        "paired": [organ.name for organ in organs().values() if organ.paired],
        "spread": {word: place or None for place, words in own["spread"].items() for word in words.split()},
        "cues": patterns | {"metastasis": cues.pattern("metastasis").pattern},
    }
