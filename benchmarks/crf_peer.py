"""CRFsuite with character n-grams, the fastest common tagger: python benchmarks/crf_peer.py DATA NAME OUTPUT

It gets the same training records as spaCy.
"""

import sys
from pathlib import Path

import pycrfsuite
from tasks import peer_documents

from hanmed.core.document import Document, Entity, fields_of

SETTINGS = {"c1": 0.1, "c2": 0.05, "max_iterations": 60, "feature.possible_transitions": True}


def features(text: str) -> list[list[str]]:
    """The characters within two of each, and the two pairs that it is in."""
    padded = f"^^{text.lower()}$$"
    return [
        ["a" + a, "b" + b, "c" + c, "d" + d, "e" + e, "f" + b + c, "g" + c + d]
        for a, b, c, d, e in zip(*(padded[at:] for at in range(5)), strict=False)
    ]


def tags_of(text: str, entities: list[Entity]) -> list[str]:
    tags = ["O"] * len(text)
    for entity in entities:
        tags[entity.start : entity.end] = [f"B{entity.label}", *[f"I{entity.label}"] * (len(entity.text) - 1)]
    return tags


class Crf:
    def __init__(self, path: Path) -> None:
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open(str(path))

    def __call__(self, text: str) -> Document:
        spans: list[list] = []
        for at, tag in enumerate(self._tagger.tag(features(text))):
            if tag[0] == "I" and spans and spans[-1][1:] == [at, tag[1:]]:
                spans[-1][1] += 1
            elif tag != "O":
                spans.append([at, at + 1, tag[1:]])
        entities = [Entity(start, end, label, text[start:end]) for start, end, label in spans]
        return Document(text, entities=entities, fields=fields_of(entities))


def main(data: Path, name: str, output: Path) -> None:
    trainer = pycrfsuite.Trainer(params=SETTINGS, verbose=False)
    for text, entities in peer_documents(data, name)[0]:
        trainer.append(features(text), tags_of(text, entities))
    output.parent.mkdir(parents=True, exist_ok=True)
    trainer.train(str(output))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
