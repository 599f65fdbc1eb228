"""Trains spaCy's default CPU recogniser for one task: python benchmarks/spacy_peer.py DATA NAME OUTPUT"""

import sys
import tempfile
from pathlib import Path

import spacy
from spacy.cli.init_config import init_config
from spacy.cli.train import train
from spacy.tokens import DocBin
from tasks import Marked, peer_documents

from hanmed.core.document import Document, Entity, fields_of

# spaCy stops by itself when its score has not risen for 1,600 steps, or else here.
MAX_STEPS = 8000


def document_of(parsed: spacy.tokens.Doc) -> Document:
    entities = [Entity(e.start_char, e.end_char, e.label_, e.text) for e in parsed.ents]
    return Document(parsed.text, entities=entities, fields=fields_of(entities))


def write(documents: Marked, path: Path) -> None:
    blank, parsed = spacy.blank("zh"), DocBin()
    for text, entities in documents:
        own = blank(text)
        own.ents = list(
            filter(None, (own.char_span(e.start, e.end, e.label, alignment_mode="contract") for e in entities))
        )
        parsed.add(own)
    parsed.to_disk(path)


def main(data: Path, name: str, output: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        paths = {split: Path(scratch, f"{split}.spacy") for split in ("train", "dev")}
        for documents, path in zip(peer_documents(data, name), paths.values(), strict=True):
            write(documents, path)
        config = init_config(lang="zh", pipeline=["ner"], optimize="efficiency")
        config.to_disk(Path(scratch, "config.cfg"))
        settings = {f"paths.{split}": str(path) for split, path in paths.items()} | {"training.max_steps": MAX_STEPS}
        train(Path(scratch, "config.cfg"), output, overrides=settings)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
