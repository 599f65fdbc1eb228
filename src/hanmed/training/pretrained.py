"""Loads a BERT-family checkpoint from the Hugging Face hub or a folder."""

from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor

from hanmed.core.errors import HanmedError
from hanmed.core.view import SPACE, Vocabulary
from hanmed.training.recipe import Encoder

_EDGE_TOKENS = ("cls_token_id", "sep_token_id")


def untrained_transformer(stored: dict[str, Any], settings: Encoder) -> Any:
    """The architecture that a model folder's encoder.json describes."""
    if not all(key in stored for key in _EDGE_TOKENS):  # then only the encoder's own tokenizer knows them
        return Pretrained(settings).model
    return transformers.AutoModel.from_config(transformers.AutoConfig.for_model(**stored))


class Pretrained:
    """A checkpoint and its tokenizer, as the recipe's [encoder] describes them."""

    def __init__(self, settings: Encoder, *, auto: str = "AutoModel") -> None:
        name = settings.name
        layers = settings.layers if settings.kind == "transformer" else 1  # only its embeddings are wanted
        # It would list every weight of the heads and layers that are left out on purpose.
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            config = transformers.AutoConfig.from_pretrained(name)
            config.num_hidden_layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
            if settings.attention_dropout is not None:
                config.attention_probs_dropout_prob = settings.attention_dropout
            self.model: Any = getattr(transformers, auto).from_pretrained(name, config=config, dtype=torch.float32)
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name)
        except Exception as error:  # the hub, safetensors and pickle each raise their own kinds
            cause = str(error).strip().partition("\n")[0][:160]
            fix = (
                "It needs config.json, vocab.txt, and model.safetensors or pytorch_model.bin."
                if Path(name).is_dir()
                else 'Set HF_ENDPOINT to a mirror, give --encoder a downloaded folder, or use none: --encoder "".'
            )
            raise HanmedError(f"{name}: cannot load this encoder ({cause}). {fix}") from error
        self._tokens: dict[str, int] = self.tokenizer.get_vocab()
        if self.tokenizer.cls_token_id is None or not self.characters:
            raise HanmedError(f"{name}: not a BERT-family encoder with a vocab.txt of single characters.")
        self.model.config.update({key: getattr(self.tokenizer, key) for key in _EDGE_TOKENS})

    @property
    def characters(self) -> str:
        return "".join(token for token in self._tokens if len(token) == 1)

    @property
    def longest_window(self) -> int:
        # [CLS] and [SEP] take two positions, and RoBERTa starts counting at two.
        positions = int(self.model.config.max_position_embeddings)
        return positions - (4 if "roberta" in self.model.config.model_type else 2)

    def token_ids(self, vocabulary: Vocabulary) -> Tensor:
        """The checkpoint's token for each character of the vocabulary."""
        unknown = self.tokenizer.unk_token_id
        ids = [self._tokens.get(c, self._tokens.get(c.upper(), unknown)) for c in vocabulary.characters]
        ids[SPACE] = self._tokens.get("[unused1]", unknown)  # BERT has no token for a space
        return torch.tensor(ids)
