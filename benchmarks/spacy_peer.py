"""Trains spaCy's default CPU recogniser for one task: python benchmarks/spacy_peer.py DATA NAME OUTPUT

It gets the same training and validation records as ours, with tumour values aligned by our own code.
"""

import sys
import tempfile
from pathlib import Path

import spacy
from spacy.cli.init_config import init_config
from spacy.cli.train import train
from spacy.tokens import DocBin
from tasks import LABELLED

from hanmed.cli.progress import TerminalReporter
from hanmed.core.alignment import OPTIONAL
from hanmed.core.document import Document, Entity, fields_of, flat_entities
from hanmed.formats.reading import Source
from hanmed.training.data import Data
from hanmed.training.plan import Plan
from hanmed.training.recipe import load_recipe

# spaCy stops by itself when its score has not risen for 1,600 steps, or else here.
MAX_STEPS = 8000


def document_of(parsed: spacy.tokens.Doc) -> Document:
    entities = [Entity(e.start_char, e.end_char, e.label_, e.text) for e in parsed.ents]
    return Document(parsed.text, entities=entities, fields=fields_of(entities))


def write(documents: list[Document], path: Path) -> None:
    blank, parsed = spacy.blank("zh"), DocBin()
    for document in documents:
        own = blank(document.text)
        # spaCy cannot learn an entity with white space at an end.
        usable = [entity for entity in flat_entities(document.entities) if entity.text == entity.text.strip()]
        certain = [entity for entity in usable if not entity.attributes.get(OPTIONAL)]
        own.ents = list(
            filter(None, (own.char_span(e.start, e.end, e.label, alignment_mode="contract") for e in certain))
        )
        parsed.add(own)
    parsed.to_disk(path)


def main(data: Path, name: str, output: Path) -> None:
    gold = list(Source([data / path for path in LABELLED[name]], labels="require"))
    plan = Plan(load_recipe(name, {"encoder.name": "", "rules": []}), Data(gold), TerminalReporter())
    training = plan.training(0)
    used = set(map(id, training))
    with tempfile.TemporaryDirectory() as scratch:
        paths = {split: Path(scratch, f"{split}.spacy") for split in ("train", "dev")}
        write(training, paths["train"])
        write([document for document in plan.documents if id(document) not in used], paths["dev"])
        config = init_config(lang="zh", pipeline=["ner"], optimize="efficiency")
        config.to_disk(Path(scratch, "config.cfg"))
        settings = {f"paths.{split}": str(path) for split, path in paths.items()} | {"training.max_steps": MAX_STEPS}
        train(Path(scratch, "config.cfg"), output, overrides=settings)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
