"""Training's speed against the same network built plainly, from transformers, packed LSTMs and pytorch-crf."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from random import Random

import torch
import torchcrf
import transformers
from command import timed
from peers import BERT
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from hanmed.cli.progress import TerminalReporter
from hanmed.formats.reading import Source
from hanmed.tagging.runtime import ENTITIES
from hanmed.tagging.tags import tag_count
from hanmed.training.batching import batches
from hanmed.training.data import Data
from hanmed.training.devices import choose_device
from hanmed.training.examples import Example, examples_of
from hanmed.training.fitting import Fitting
from hanmed.training.plan import Plan
from hanmed.training.recipe import load_recipe

# A recipe, and the batches of 8 to time.
CASES = {"without an encoder": ("tcm-llc", 12), "with BERT-base": ("tcm-bert-llc-joint", 2)}


class Plain(nn.Module):
    def __init__(self, characters: int, tags: int, *, bert: bool) -> None:
        super().__init__()
        self.bert = transformers.AutoModel.from_pretrained(BERT) if bert else None
        self.embedding = None if bert else nn.Embedding(characters, 128)
        self.lstm = nn.LSTM(768 if bert else 128, 128, 2, batch_first=True, bidirectional=True, dropout=0.5)
        self.linear, self.crf = nn.Linear(256, tags), torchcrf.CRF(tags, batch_first=True)

    def forward(self, batch: list[Example]) -> Tensor:
        ids = pad_sequence([torch.from_numpy(example.ids) for example in batch], batch_first=True)
        tags = pad_sequence([torch.from_numpy(e.tags[ENTITIES]).clamp(min=0) for e in batch], batch_first=True)
        lengths = torch.tensor([len(example.ids) for example in batch])
        mask = torch.arange(ids.shape[1]) < lengths[:, None]
        vectors = self.bert(ids, attention_mask=mask).last_hidden_state if self.bert else self.embedding(ids)
        packed = pack_padded_sequence(vectors, lengths, batch_first=True, enforce_sorted=False)
        return -self.crf(self.linear(pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0]), tags, mask)


def _seconds(step: Callable[[list[Example]], object], chosen: list[list[Example]]) -> float:
    step(chosen[0][:2])
    return timed(lambda: [step(batch) for batch in chosen], repeats=1)


def ratio(data: Path, name: str, count: int, scratch: Path) -> float:
    """Both get the same length-sorted batches and take whole optimiser steps."""
    choose_device("cpu")
    recipe = load_recipe(name, {"batch_size": 8, "segmentation.entity_weight": 1.0})
    plan = Plan(recipe, Data(list(Source([data / "tcm/train"], labels="require"))), TerminalReporter())
    examples = [e for document in plan.documents for e in examples_of(document, plan.vocabulary, plan.manifest)]
    chosen = batches(examples, recipe.batch_size, Random(0))[:count]
    fitting = Fitting(plan.members[0][1](), recipe, seed="0", checkpoint=scratch / "state.pt")
    plain = Plain(len(plan.vocabulary), tag_count(len(plan.manifest.labels)), bert=bool(recipe.encoder.name)).train()
    adam = torch.optim.AdamW(plain.parameters(), 1e-5)

    def plain_step(batch: list[Example]) -> None:
        plain(batch).backward()
        nn.utils.clip_grad_norm_(plain.parameters(), 5.0)
        adam.step()
        adam.zero_grad()

    return _seconds(plain_step, chosen) / _seconds(lambda batch: fitting._step(batch, 100), chosen)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for case, (recipe, count) in CASES.items():
            print(f"Training {case}: {ratio(Path(sys.argv[1]), recipe, count, Path(scratch)):.1f} × the plain network.")
