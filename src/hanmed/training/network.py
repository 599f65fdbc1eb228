"""The one network: an encoder, up to two BiLSTM layers, an entity CRF and optionally a word CRF."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from hanmed.core.view import HINT_STEP, SPACE, Ids
from hanmed.tagging.folder import Manifest
from hanmed.tagging.lattice import Scores
from hanmed.tagging.runtime import ENTITIES, OUTER, WORDS
from hanmed.tagging.tags import OUTSIDE, tag_count
from hanmed.training.batching import passes
from hanmed.training.crf import Crf
from hanmed.training.encoders import Encoder
from hanmed.training.examples import Example, Lesson
from hanmed.training.fitting import Learner
from hanmed.training.recipe import Recipe

_UNUSED_HINTS = 8  # stored networks have these weights if their recipe had hints and their labels had no task


def _reverse(vectors: Tensor, lengths: Tensor | None) -> Tensor:
    """Reverse each sequence within its own length, so that padding stays behind it.

    Packed sequences do the same job several times slower on a CPU.
    """
    if lengths is None:
        return vectors.flip(0)
    steps, batch = vectors.shape[:2]
    step = torch.arange(steps, device=vectors.device)[:, None]
    source = torch.where(step < lengths, lengths - 1 - step, step)  # (length, batch)
    rows = source * batch + torch.arange(batch, device=vectors.device)
    return vectors.flatten(0, 1).index_select(0, rows.flatten()).view_as(vectors)


class BiLstm(nn.Module):
    """Shao et al. equations 1 to 4."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(inputs, size // 2)
        self.leftward = nn.LSTM(inputs, size // 2)

    def forward(self, vectors: Tensor, lengths: Tensor | None) -> Tensor:
        leftward = _reverse(self.leftward(_reverse(vectors, lengths))[0], lengths)
        return torch.cat([self.rightward(vectors)[0], leftward], dim=2)


class Head(nn.Module):
    def __init__(self, inputs: int, labels: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, tag_count(labels))
        self.crf = Crf(tag_count(labels))


class Network(Learner[Example | Lesson]):
    encoder: Encoder

    def __init__(self, encoder: Encoder, recipe: Recipe, manifest: Manifest, *, lstm_size: int) -> None:
        super().__init__()
        self.encoder = encoder
        self._recipe, self.lstm_size = recipe, lstm_size
        sizes = [encoder.size] + [lstm_size] * recipe.lstm.layers
        self.hints = (
            nn.Embedding(manifest.guide.hint_count if manifest.guide else _UNUSED_HINTS, encoder.size)
            if recipe.hints
            else None
        )
        self.lstms = nn.ModuleList(BiLstm(size, lstm_size) for size in sizes[:-1])
        self.heads = {head: Head(sizes[-1], len(manifest.labels)) for head in manifest.heads}
        if recipe.segmentation.joint:
            self.heads[WORDS] = Head(sizes[:2][-1], 1)
        for name, head in self.heads.items():
            self.add_module(name, head)
        with torch.no_grad():
            if self.hints:
                self.hints.weight.mul_(0.1)
            for name in manifest.heads:
                self.heads[name].linear.bias[OUTSIDE] = 3.0  # most text is no entity

    @property
    def embeddings(self) -> Tensor:
        return self.encoder.embeddings

    def _drop(self, vectors: Tensor) -> Tensor:
        """Dropout with one mask for a whole sequence, which suits an LSTM and costs next to nothing."""
        if not self.training:
            return vectors
        return vectors * nn.functional.dropout(torch.ones_like(vectors[:1]), self._recipe.dropout)

    def layers(self, ids: Tensor, lengths: Tensor | None) -> list[Tensor]:
        """The (length, batch, size) outputs of the encoder and of each LSTM."""
        if self.hints:
            vectors = self.encoder(ids % HINT_STEP, lengths) + self.hints(ids // HINT_STEP)
        else:
            vectors = self.encoder(ids, lengths)
        layers = [self._drop(vectors)]
        for lstm in self.lstms:
            layers.append(self._drop(lstm(layers[-1], lengths)))
        return layers

    def forward(self, ids: Tensor, lengths: Tensor | None = None) -> dict[str, Tensor]:
        """Each head's (length, batch, tags) emissions. Without `lengths`, nothing is padding."""
        layers = self.layers(ids, lengths)
        below = {ENTITIES: layers[-1], OUTER: layers[-1], WORDS: layers[:2][-1]}  # words share the first BiLSTM
        return {name: head.linear(below[name]) for name, head in self.heads.items()}

    def _unpadded(self, windows: Sequence[Ids]) -> dict[str, Tensor]:
        """Each head's (positions, tags) emissions, with the windows end to end."""
        device = self.heads[ENTITIES].linear.weight.device
        ids = pad_sequence([torch.from_numpy(window) for window in windows], padding_value=SPACE)
        # oneDNN compiles a kernel for each length it meets, so it should meet few.
        ids = nn.functional.pad(ids, (0, 0, 0, -len(ids) % 16), value=SPACE).to(device)
        lengths = torch.tensor([len(window) for window in windows], device=device)
        real = torch.arange(len(ids), device=device) < lengths[:, None]  # (batch, length)
        return {name: scores.transpose(0, 1)[real] for name, scores in self(ids, lengths).items()}

    def loss(self, examples: Sequence[Example | Lesson]) -> Tensor:
        """λ·NER + (1−λ)·CWS (Shao et al. equation 17), summed over the examples."""
        weight = self._recipe.segmentation.entity_weight
        weights = {ENTITIES: weight, OUTER: weight, WORDS: 1 - weight}
        gold = [example for example in examples if isinstance(example, Example)]
        lessons = [example for example in examples if isinstance(example, Lesson)]
        lengths = np.array([len(example.ids) for example in gold], dtype=np.int64)
        heads = self._unpadded([example.ids for example in gold] + [lesson.ids for lesson in lessons])
        taught = lessons[0].marginals if lessons else ()
        losses = [weight * self._taught(head, heads[head][lengths.sum() :], lessons) for head in taught]
        for name, scores in heads.items() if gold else ():
            allowed = torch.from_numpy(np.concatenate([example.allowed(name, scores.shape[1]) for example in gold]))
            crf = self.heads[name].crf
            losses.append(weights[name] * crf(scores[: len(allowed)], allowed.to(scores.device), lengths).sum())
        return torch.stack(losses).sum()

    def _taught(self, head: str, scores: Tensor, lessons: Sequence[Lesson]) -> Tensor:
        marginals = (
            torch.from_numpy(np.concatenate([lesson.marginals[head] for lesson in lessons])).to(scores.device).float()
        )
        marginals /= marginals.sum(dim=1, keepdim=True)  # they were rounded to 16 bits
        counts = torch.from_numpy(np.sum([lesson.counts[head] for lesson in lessons], axis=0)).to(scores.device)
        lengths = np.array([len(lesson.ids) for lesson in lessons])
        return self.heads[head].crf.cross_entropy(scores, marginals, counts, lengths)

    @property
    def transitions(self) -> dict[str, Scores]:
        return {name: head.crf.transitions.numpy(force=True).copy() for name, head in self.heads.items()}

    @torch.no_grad()
    def emissions(self, windows: Sequence[Ids], heads: Sequence[str]) -> list[list[Scores]]:
        self.eval()
        found: list[list[Scores]] = [[] for _ in windows]
        for numbers in passes([len(window) for window in windows], self._recipe.pass_characters):
            scores = self._unpadded([windows[number] for number in numbers])
            for head in heads:
                parts = scores[head].float().cpu().split([len(windows[number]) for number in numbers])
                for number, part in zip(numbers, parts, strict=True):
                    found[number].append(part.numpy())
        return found
