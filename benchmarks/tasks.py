"""The files of each bundled model, under the folder that docs/training.md describes."""

from pathlib import Path

from hanmed.cli.progress import TerminalReporter
from hanmed.core.alignment import OPTIONAL
from hanmed.core.document import Document, Entity, flat_entities
from hanmed.formats.reading import Source

LABELLED = {
    "tcm": ["tcm/train", "tcm/headed-train.json", "tcm/headed-train.bio"],
    "tumor": ["tumor/train.xlsx"],
    "clinical": ["clinical/train-part1.txt", "clinical/train-part2.txt"],
}
# The first of each is its headline test.
TESTS = {
    "tcm": ["tcm/test", "tcm/headed-test.jsonl"],
    "tumor": ["tumor/test.xlsx"],
    "clinical": ["clinical/test.jsonl"],
}
Marked = list[tuple[str, list[Entity]]]


def _marked(documents: list[Document]) -> Marked:
    """One row of entities, without those that are optional, or that spaCy cannot learn for white space at an end."""
    return [
        (
            own.text,
            [e for e in flat_entities(own.entities) if e.text == e.text.strip() and not e.attributes.get(OPTIONAL)],
        )
        for own in documents
    ]


def peer_documents(data: Path, name: str) -> tuple[Marked, Marked]:
    """The contest's training and validation records, with tumour values aligned by our own code."""
    from hanmed.training.data import Data
    from hanmed.training.plan import Plan
    from hanmed.training.recipe import load_recipe

    gold = list(Source([data / path for path in LABELLED[name]], labels="require"))
    plan = Plan(load_recipe(name, {"encoder.name": "", "rules": []}), Data(gold), TerminalReporter())
    used = set(map(id, training := plan.training(0)))
    return _marked(training), _marked([document for document in plan.documents if id(document) not in used])
