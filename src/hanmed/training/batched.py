"""A character BiLSTM as an ONNX graph that reads several windows at once, and each as if it were alone.

Reading four windows a call is about 1.5 times as fast as reading one. But ONNX Runtime scales int8 inputs by their
range within a call, so a window's result would depend on its neighbours. This graph pins every such
range: the embeddings and each LSTM get two more units, which hold the least and the greatest value
possible, and which nothing reads.
"""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from hanmed.core.view import HINT_STEP
from hanmed.tagging.runtime import WORDS
from hanmed.training.encoders import CharacterEncoder
from hanmed.training.network import BiLstm, Network

Array = NDArray[Any]
_PINS = np.array([1.0, -1.0], dtype=np.float32)
_SATURATED = 20.0


def _widened(weight: Tensor, parts: int = 1) -> Array:
    """With zeros for the pins that follow each of the `parts` of its last axis."""
    split = weight.numpy(force=True).reshape(*weight.shape[:-1], parts, -1)
    return np.concatenate([split, np.zeros_like(split[..., :1]).repeat(2, -1)], -1).reshape(*weight.shape[:-1], -1)


def _gates(values: Array, pins: Array | float = 0.0) -> Array:
    """torch's gates (input, forget, cell, output) in ONNX's order, each followed by its pins."""
    ordered = values.reshape(4, -1, *values.shape[1:])[[0, 3, 1, 2]]
    padded = np.concatenate([ordered, np.broadcast_to(pins, (4, 2, *values.shape[1:]))], axis=1)
    return padded.reshape(-1, *values.shape[1:]).astype(np.float32)


def _direction(lstm: nn.LSTM, parts: int) -> tuple[Array, Array, Array]:
    own = dict(lstm.named_parameters())
    always_open = _SATURATED * np.array([[1, 1], [1, 1], [1, 1], _PINS])
    bias = _gates((own["bias_ih_l0"] + own["bias_hh_l0"]).numpy(force=True), always_open)
    return (
        _gates(_widened(own["weight_ih_l0"], parts)),
        _gates(_widened(own["weight_hh_l0"])),
        np.append(bias, 0 * bias),
    )


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def __call__(self, operator: str, *inputs: str | Array, output: str = "", **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        name = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output or name], name, **attributes))
        return output or name

    def embed(self, network: Network) -> str:
        characters = _widened(network.embeddings)
        hints = _widened(network.hints.weight) if network.hints else np.zeros(1)
        characters[:, -2:] = 1.01 * (np.abs(characters).max() + np.abs(hints).max()) * _PINS
        step = np.array(HINT_STEP, dtype=np.int64)
        half = self("Gather", characters.astype(np.float16), self("Mod", "ids", step) if network.hints else "ids")
        vectors = self("Cast", half, to=TensorProto.FLOAT)
        return self("Add", vectors, self("Gather", hints, self("Div", "ids", step))) if network.hints else vectors

    def lstm(self, layer: BiLstm, vectors: str, parts: int) -> str:
        weights = map(np.stack, zip(_direction(layer.rightward, parts), _direction(layer.leftward, parts), strict=True))
        size = layer.rightward.hidden_size + 2
        cells = np.zeros((2, 1, size), dtype=np.float32)
        cells[..., -2:] = _SATURATED * _PINS  # so that the pins are at their limits from the first character
        one = np.ones(1, dtype=np.int64)
        start = self("Expand", cells, self("Concat", one, self("Shape", "lengths"), one, axis=0))
        both = self("LSTM", vectors, *weights, "lengths", "", start, direction="bidirectional", hidden_size=size)
        return self("Reshape", self("Transpose", both, perm=[0, 2, 1, 3]), np.array([0, 0, -1], dtype=np.int64))


def batched_graph(network: Network) -> onnx.ModelProto | None:
    """From (length, batch) `ids` and their `lengths` to each head's (length, batch, tags), if it is such a network."""
    if not (isinstance(network.encoder, CharacterEncoder) and network.lstms):
        return None
    graph = _Graph()
    layers = [graph.embed(network)]
    for layer in network.lstms:
        assert isinstance(layer, BiLstm)
        layers.append(graph.lstm(layer, layers[-1], parts=min(len(layers), 2)))
    for name, head in network.heads.items():
        product = graph("MatMul", layers[1 if name == WORDS else -1], _widened(head.linear.weight, 2).T)
        graph("Add", product, head.linear.bias.numpy(force=True), output=name)
    described = helper.make_tensor_value_info
    inputs = [
        described("ids", TensorProto.INT64, ["length", "batch"]),
        described("lengths", TensorProto.INT32, ["batch"]),
    ]
    outputs = [described(name, TensorProto.FLOAT, ["length", "batch", None]) for name in network.heads]
    whole = helper.make_graph(graph.nodes, "hanmed", inputs, outputs, graph.constants)
    return helper.make_model(whole, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
