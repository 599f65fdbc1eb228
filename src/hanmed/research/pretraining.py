"""Adapts an encoder to unlabelled text, by masked-word and sentence-order prediction (Shao et al., 2.1)."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from hanmed.atomic import staged
from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.research.masking import Masking, SimilarWords, Word, mask
from hanmed.tagging.windows import cut
from hanmed.training.checkpoint import fingerprint, open_checkpoint
from hanmed.training.examples import cut_words
from hanmed.training.fitting import Fitting, Learner
from hanmed.training.pretrained import Pretrained
from hanmed.training.recipe import Recipe
from hanmed.training.reporting import Reporter
from hanmed.training.vocabulary import build_vocabulary

RECIPE = Path(__file__).with_suffix(".toml")
_HELD_OUT = 200  # passages at most


@dataclass(frozen=True, slots=True)
class Passage:
    words: list[Word]
    middle: int  # the number of the word at which its second half starts


@dataclass(frozen=True, slots=True)
class Pair:
    """[CLS] A [SEP] B [SEP], masked."""

    ids: list[int]
    second: int  # the position at which B starts
    positions: list[int]
    answers: list[int]
    swapped: bool


class _Learner(Learner[Pair]):
    encoder: Any

    def __init__(self, pretrained: Pretrained) -> None:
        super().__init__()
        self.encoder = pretrained.model

    @property
    def embeddings(self) -> Tensor:
        weight: Tensor = self.encoder.get_input_embeddings().weight
        return weight

    def forward(self, pairs: Sequence[Pair]) -> tuple[Tensor, Tensor, Tensor]:
        """The token scores at the masked positions, their answers, and each pair's order scores."""
        tensor = torch.empty(0, dtype=torch.int64, device=self.embeddings.device).new_tensor
        ids = pad_sequence([tensor(pair.ids) for pair in pairs], batch_first=True)  # (batch, length)
        position = tensor(range(ids.shape[1]))
        output = self.encoder.bert(
            input_ids=ids,
            attention_mask=position < tensor([[len(pair.ids)] for pair in pairs]),
            token_type_ids=(position >= tensor([[pair.second] for pair in pairs])).long(),
        )
        masked = torch.cat([row[pair.positions] for row, pair in zip(output.last_hidden_state, pairs, strict=True)])
        answers = tensor([answer for pair in pairs for answer in pair.answers])
        return (self.encoder.cls.predictions(masked), answers, self.encoder.cls.seq_relationship(output.pooler_output))

    def loss(self, examples: Sequence[Pair]) -> Tensor:
        tokens, answers, order = self(examples)
        swapped = answers.new_tensor([pair.swapped for pair in examples])
        return (cross_entropy(tokens.float(), answers) + cross_entropy(order.float(), swapped)) * len(examples)

    @torch.no_grad()
    def accuracy(self, pairs: Sequence[Pair]) -> float:
        self.eval()
        right = [tokens.argmax(dim=1) == answers for tokens, answers, _ in (self([pair]) for pair in pairs)]
        return round(100 * torch.cat(right).float().mean().item(), 2)


def _passages(documents: Sequence[Document], pretrained: Pretrained, size: int) -> list[Passage]:
    """Each text in pieces of two words or more, read through the same view as in training."""
    vocabulary = build_vocabulary([pretrained.characters, *(document.text for document in documents)])
    token_ids = pretrained.token_ids(vocabulary).numpy()
    passages = []
    for document in documents:
        view = vocabulary.view(document.text)
        for start, end, _, _ in cut(view.text, size=size, overlap=0):
            words = cut_words(view.text[start:end])
            tokens = token_ids[view.ids[start:end]].tolist()
            if len(words) > 1:
                edges = pairwise([0, *accumulate(map(len, words))])
                stops = [number for number, word in enumerate(words[:-1], 1) if word in "。;!?"]
                middle = min(stops or range(1, len(words)), key=lambda number: abs(2 * number - len(words)))
                passages.append(Passage([tuple(tokens[first:last]) for first, last in edges], middle))
    return passages


def pretrain(
    documents: Sequence[Document],
    recipe: Recipe,
    masking: Masking,
    output: Path,
    *,
    device: torch.device,
    reporter: Reporter,
) -> None:
    """Write a checkpoint folder that `--encoder` takes. The same call resumes an interrupted run."""
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise HanmedError(f"{output}: already exists. Choose another place with -o.")
    torch.manual_seed(recipe.seed)  # for the heads that a checkpoint lacks
    pretrained = Pretrained(recipe.encoder, auto="AutoModelForPreTraining")
    if pretrained.model.config.model_type != "bert":
        raise HanmedError(f"{recipe.encoder.name}: only BERT-architecture encoders can be pre-trained.")
    passages = _passages(documents, pretrained, min(recipe.windows.size, pretrained.longest_window - 1))
    if len(passages) < 2:
        raise HanmedError("Too little text to pre-train on. Give at least two sentences in separate records.")
    Random(0).shuffle(passages)
    held = max(1, min(_HELD_OUT, round(recipe.validation * len(passages)), len(passages) - 1))
    learner = _Learner(pretrained)
    lexicon = SimilarWords(chain.from_iterable(passage.words for passage in passages), learner.embeddings)
    tokenizer = pretrained.tokenizer

    def pair(passage: Passage, random: Random) -> Pair:
        swapped = random.random() < 0.5
        halves = passage.words[: passage.middle], passage.words[passage.middle :]
        first, second = reversed(halves) if swapped else halves
        original = list(chain(*first, *second))
        tokens, positions = mask(first + second, masking, tokenizer.mask_token_id, lexicon, random)
        length = sum(map(len, first))
        sep = tokenizer.sep_token_id
        ids = [tokenizer.cls_token_id, *tokens[:length], sep, *tokens[length:], sep]
        shifted = [position + 1 + (position >= length) for position in positions]
        return Pair(ids, length + 2, shifted, [original[position] for position in positions], swapped)

    validation = [pair(passage, Random(number)) for number, passage in enumerate(passages[:held])]
    work = open_checkpoint(output, f"{masking}-{fingerprint([recipe], [documents])}")
    reporter.say(f"Before: validation accuracy {learner.to(device).accuracy(validation):.2f}")
    Fitting(learner, recipe, seed=str(recipe.seed), checkpoint=work / "0" / "state.pt", measure="accuracy").run(
        lambda _, random: [pair(passage, random) for passage in passages[held:]],
        lambda: learner.accuracy(validation),
        reporter,
    )
    with staged(output) as draft:
        pretrained.model.save_pretrained(draft)
        tokenizer.save_pretrained(draft)
    shutil.rmtree(work)
