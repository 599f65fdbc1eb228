"""Rebuilds the torch networks of a model folder, with no download."""

import json
from pathlib import Path

import torch
from safetensors.torch import load
from torch import Tensor

from hanmed.extraction.model import open_vocabulary
from hanmed.tagging.folder import ENCODER_CONFIG, RECIPE, WEIGHTS, Manifest, Member, ModelFolder
from hanmed.tagging.tags import tag_order
from hanmed.training.encoders import CharacterEncoder, Encoder, TransformerEncoder
from hanmed.training.network import Network
from hanmed.training.pretrained import untrained_transformer
from hanmed.training.recipe import Recipe

_NEW_LABELS_HANDICAP = 2.0


class StoredModel:
    def __init__(self, model: str | Path) -> None:
        self.name = str(model)
        self.folder = ModelFolder(model)
        self.manifest = self.folder.manifest
        self.vocabulary = open_vocabulary(self.folder)
        with self.folder.reading(RECIPE):
            self.recipe = Recipe.model_validate_json((self.folder.path / RECIPE).read_bytes())

    def shaping(self, recipe: Recipe) -> Recipe:
        """`recipe` with this model's own shape: it then says only how to train."""
        own = self.recipe
        rate = recipe.encoder.learning_rate or own.encoder.learning_rate
        shape = {key: getattr(own, key) for key in ("lstm", "hints", "windows", "voting", "rules")} | {
            "task": self.manifest.task.name,
            "encoder": own.encoder.model_copy(update={"learning_rate": rate}),
            "segmentation": own.segmentation.model_copy(update={"corpus": recipe.segmentation.corpus}),
            "folds": 1,
        }
        return recipe.model_copy(update=shape)

    def network(self, member: Member, recipe: Recipe, manifest: Manifest | None = None) -> Network:
        """With a `manifest` that has more labels, hints or heads than its own, the weights for those are new."""
        weights = load(self.folder.read(f"{member.folder}/{WEIGHTS}"))
        encoder: Encoder
        if recipe.encoder.kind == "characters":
            encoder = CharacterEncoder(self.vocabulary, recipe.encoder.size, None)
        else:
            with self.folder.reading(ENCODER_CONFIG):
                config = json.loads((self.folder.path / ENCODER_CONFIG).read_bytes())
            model = untrained_transformer(config, recipe.encoder)
            encoder = TransformerEncoder(model, weights["encoder.tokens"], frozen=recipe.encoder.frozen)
        size = weights["entities.linear.weight"].shape[1]
        network = Network(encoder, recipe, manifest or self.manifest, lstm_size=size)
        network.load_state_dict(self._widened(weights, network.state_dict(), manifest) if manifest else weights)
        return network

    def _widened(self, stored: dict[str, Tensor], fresh: dict[str, Tensor], manifest: Manifest) -> dict[str, Tensor]:
        tags = torch.tensor(tag_order(manifest.labels, self.manifest.labels))
        for name, weights in stored.items():
            if fresh[name].shape == weights.shape:
                fresh[name] = weights
            elif name.startswith("hints."):  # a new hint is a higher bit, which starts without effect
                fresh[name] = weights.repeat(len(fresh[name]) // len(weights), 1)
            elif name.endswith("transitions"):
                fresh[name][tags[:, None], tags] = weights.float()
            else:
                if name.endswith("bias"):
                    fresh[name][:] = weights.min() - _NEW_LABELS_HANDICAP
                fresh[name][tags] = weights.float()
        return fresh
