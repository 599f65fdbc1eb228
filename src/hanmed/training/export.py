"""Writes a trained network as a member of a model folder, and checks what it wrote."""

import json
import logging
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from safetensors.torch import save
from torch import Tensor, nn

from hanmed.core.errors import HanmedError
from hanmed.tagging.folder import GRAPH, NETWORK, TRANSITIONS, WEIGHTS, write_json
from hanmed.tagging.runtime import OnnxScorer, Scorer
from hanmed.training.batched import batched_graph
from hanmed.training.network import Network

MAX_INT8_LOSS = 1.0  # points of validation F1
_TRACED_LENGTH = 11


class _OneWindow(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: Tensor) -> tuple[Tensor, ...]:
        return tuple(scores.squeeze(1) for scores in self.network(ids.unsqueeze(1)).values())


def _trace(network: Network, path: Path) -> None:
    heads = list(network.heads)
    with warnings.catch_warnings(action="ignore"):  # whatever they warn of, _check_lengths tests
        torch.onnx.export(
            _OneWindow(network).eval(),
            (torch.ones(_TRACED_LENGTH, dtype=torch.int64),),
            path,
            input_names=["ids"],
            output_names=heads,
            dynamic_axes={name: {0: "length"} for name in ["ids", *heads]},
            opset_version=17,
            dynamo=False,  # torch.export unrolls an LSTM to the traced length
            do_constant_folding=False,  # so that each weight keeps its name
        )


def _fold(source: Path, target: Path) -> None:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC  # standard operators only
    options.optimized_model_filepath = str(target)
    onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])


def _reading_weights(source: Path, stored: bytes) -> bytes:
    """The float graph, with its weights as ONNX external data within the member's safetensors file."""
    body = 8 + int.from_bytes(stored[:8], "little")
    places = {f"network.{name}": place for name, place in json.loads(stored[8:body]).items()}
    model = onnx.load(source)
    for tensor in model.graph.initializer:
        if (place := places.get(tensor.name)) and place["dtype"] == "F16":
            start, end = place["data_offsets"]
            onnx.external_data_helper.set_external_data(tensor, WEIGHTS, body + start, end - start)
            tensor.ClearField("raw_data")
            widen = onnx.helper.make_node("Cast", [f"{tensor.name}.half"], [tensor.name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, widen)
            tensor.name, tensor.data_type = widen.input[0], onnx.TensorProto.FLOAT16
    return bytes(model.SerializeToString())


def _check_lengths(network: Network, exported: Scorer, *, characters: int, longest: int) -> None:
    random = np.random.default_rng(0)
    for length in (1, 2, _TRACED_LENGTH + 2, longest):
        ids = random.integers(characters, size=min(length, longest))
        with torch.no_grad():
            expected = _OneWindow(network).eval()(torch.from_numpy(ids))
        [found] = exported.emissions([ids], list(network.heads))
        if not all(np.allclose(a, b.numpy(), atol=1e-2) for a, b in zip(found, expected, strict=True)):
            raise HanmedError(
                f"The exported network disagrees with torch on {length} characters, so it was not saved. "
                "Use a BERT-architecture encoder."
            )


def _quantise(source: Path, target: Path, operators: list[str] | None = None) -> None:
    logging.disable(logging.WARNING)  # it advises a pre-processing step on the root logger
    try:
        # Weights of seven bits: eight can saturate the 16-bit sums of processors without VNNI.
        quantize_dynamic(source, target, operators, per_channel=True, reduce_range=True)
    finally:
        logging.disable(logging.NOTSET)


def export(
    network: Network, folder: Path, validate: Callable[[Scorer], float], *, characters: int, longest: int
) -> dict[str, float | str]:
    """Write the member, in int8 unless that loses accuracy. Returns its precision and validation F1."""
    f1 = {"float32": validate(network)}
    network.cpu().eval()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        paths = {"float32": Path(scratch, "float32.onnx"), "int8": Path(scratch, "int8.onnx")}
        _trace(network, traced := Path(scratch, "traced.onnx"))
        _fold(traced, paths["float32"])
        check = partial(_check_lengths, network, characters=characters, longest=longest)
        check(OnnxScorer(paths["float32"], network.transitions))
        if batched := batched_graph(network):
            onnx.save(batched, source := Path(scratch, "batched.onnx"))
            check(OnnxScorer(source, network.transitions))
            _quantise(source, paths["int8"], ["LSTM", "MatMul"])
        else:
            _quantise(paths["float32"], paths["int8"])
        f1["int8"] = validate(OnnxScorer(paths["int8"], network.transitions))
        precision = "int8" if f1["int8"] >= f1["float32"] - MAX_INT8_LOSS else "float32"
        paths[precision].replace(folder / NETWORK)
        weights = {name: w.half() if w.is_floating_point() else w for name, w in network.state_dict().items()}
        (folder / WEIGHTS).write_bytes(stored := save({name: w.contiguous() for name, w in weights.items()}))
        (folder / GRAPH).write_bytes(_reading_weights(traced, stored))
    transitions = {head: matrix.astype(float).round(5).tolist() for head, matrix in network.transitions.items()}
    write_json(folder / TRANSITIONS, transitions, indent=None)
    return {"precision": precision, "f1": f1[precision], "float32_f1": f1["float32"], "int8_f1": f1["int8"]}
