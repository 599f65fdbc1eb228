"""The encoder kinds. Each maps (length, batch) character ids to (length, batch, size) vectors."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from hanmed.core.view import Vocabulary
from hanmed.training.pretrained import Pretrained

_CACHE_BYTES = 4 << 30


class CharacterEncoder(nn.Module):
    def __init__(self, vocabulary: Vocabulary, size: int, source: Pretrained | None) -> None:
        super().__init__()
        self.size = size
        self.characters = nn.Embedding(len(vocabulary), size)
        with torch.no_grad():
            self.characters.weight.mul_(0.3)
            if source:
                self._start_from(source, source.token_ids(vocabulary))

    def _start_from(self, source: Pretrained, tokens: Tensor) -> None:
        """Take the principal components of a checkpoint's embeddings: like characters start alike."""
        known = tokens != source.tokenizer.unk_token_id
        vectors = source.model.get_input_embeddings().weight[tokens[known]]
        vectors = nn.functional.normalize(vectors - vectors.mean(dim=0))
        directions = torch.linalg.eigh(vectors.T @ vectors).eigenvectors.flip(1)
        reduced = nn.functional.normalize(vectors @ directions[:, : self.characters.embedding_dim])
        self.characters.weight[known, : reduced.shape[1]] = 0.3 * reduced / reduced.std()

    def forward(self, ids: Tensor, lengths: Tensor | None) -> Tensor:
        vectors: Tensor = self.characters(ids)
        return vectors

    @property
    def embeddings(self) -> Tensor:
        return self.characters.weight


class TransformerEncoder(nn.Module):
    """A BERT-family checkpoint, fed one token per character so that offsets cannot drift."""

    tokens: Tensor

    def __init__(self, model: Any, tokens: Tensor, *, frozen: bool) -> None:
        """`tokens` holds the model's token for each character id."""
        super().__init__()
        self.model = model.requires_grad_(not frozen)
        self.size = int(model.config.hidden_size)
        self.frozen = frozen
        self._cls, self._sep = model.config.cls_token_id, model.config.sep_token_id
        self._cache: dict[bytes, Tensor] = {}
        self._cached_bytes = 0
        self.register_buffer("tokens", tokens)

    def forward(self, ids: Tensor, lengths: Tensor | None) -> Tensor:
        if lengths is None:
            return self._encode(ids, None)
        if self.frozen:
            vectors = pad_sequence([self._cached(ids[:n, row]) for row, n in enumerate(lengths.tolist())])
        else:
            vectors = self._encode(ids[: int(lengths.max())], lengths)
        return nn.functional.pad(vectors.float(), (0, 0, 0, 0, 0, len(ids) - len(vectors)))

    def _encode(self, ids: Tensor, lengths: Tensor | None) -> Tensor:
        edge = ids[:1]
        tokens = torch.cat([torch.full_like(edge, self._cls), self.tokens[ids], torch.full_like(edge, self._sep)])
        mask = None
        if lengths is not None:
            tokens = tokens.scatter(0, lengths[None] + 1, self._sep)
            mask = torch.arange(len(tokens), device=ids.device) < lengths[:, None] + 2  # (batch, length)
        hidden: Tensor = self.model(input_ids=tokens.transpose(0, 1), attention_mask=mask).last_hidden_state
        return hidden.transpose(0, 1)[1:-1]

    @torch.no_grad()
    def _cached(self, ids: Tensor) -> Tensor:
        """A frozen encoder reads each window once, for every epoch and every member."""
        key = ids.numpy(force=True).tobytes()
        if (vectors := self._cache.get(key)) is None:
            self.model.eval()
            with torch.autocast(ids.device.type, enabled=False):  # the same, whoever asks first
                vectors = self._encode(ids[:, None], None)[:, 0].half().cpu()
            if self._cached_bytes < _CACHE_BYTES:
                self._cache[key] = vectors
                self._cached_bytes += vectors.nbytes
        return vectors.to(ids.device)

    @property
    def embeddings(self) -> Tensor:
        weight: Tensor = self.model.get_input_embeddings().weight
        return weight


Encoder = CharacterEncoder | TransformerEncoder
