"""Runs a network with ONNX Runtime."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
import onnxruntime

from hanmed.core.errors import HanmedError
from hanmed.core.view import Ids
from hanmed.tagging.lattice import Scores

onnxruntime.disable_telemetry_events()

# A network's heads: the names of its outputs and of their transition matrices.
ENTITIES = "entities"
OUTER = "outer"  # the entities that hold others, where the network has learnt any
WORDS = "words"
_CUDA = "CUDAExecutionProvider"


class Scorer(Protocol):
    """A network as decoding sees it. Training has one too, and so validates with extraction's code."""

    @property
    def transitions(self) -> dict[str, Scores]: ...

    def emissions(self, windows: Sequence[Ids], heads: Sequence[str]) -> list[list[Scores]]:
        """For each window and head, its (characters, tags) scores."""


def _provider(device: str) -> tuple[str, dict[str, str]]:
    if device == "cpu":
        return "CPUExecutionProvider", {}
    if not (match := re.fullmatch(r"cuda(?::([0-9]{1,3}))?", device)):
        raise HanmedError(f"--device {device}: expected cpu, cuda or cuda:N.")
    if _CUDA not in onnxruntime.get_available_providers():
        raise HanmedError(
            f"--device {device}: this ONNX Runtime has no CUDA provider. Use --device cpu, or run: "
            'pip uninstall onnxruntime && pip install "onnxruntime-gpu[cuda,cudnn]"'
        )
    onnxruntime.set_default_logger_severity(4)  # it warns of plug-ins that it does not need
    onnxruntime.preload_dlls()
    return _CUDA, {"device_id": match[1] or "0"}


class OnnxScorer:
    def __init__(self, network: bytes | Path, transitions: dict[str, Scores], *, device: str = "cpu") -> None:
        self.transitions = transitions
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # threads run across windows instead
        options.enable_mem_pattern = False  # it would keep a plan for every window length
        options.log_severity_level = 3
        provider = _provider(device)
        absent = (
            f"--device {device}: no such GPU could be started. Check its driver with nvidia-smi, or use --device cpu."
        )
        try:
            self._session = onnxruntime.InferenceSession(network, options, providers=[provider], enable_fallback=False)
        except RuntimeError as error:
            raise (error if device == "cpu" else HanmedError(absent)) from None
        if provider[0] not in self._session.get_providers():  # it takes the CPU in silence if a library is missing
            raise HanmedError(absent)
        self._batched = any(own.name == "lengths" for own in self._session.get_inputs())

    def emissions(self, windows: Sequence[Ids], heads: Sequence[str]) -> list[list[Scores]]:
        # int8 inputs are scaled per call, so only a graph that is made for it may be given several windows.
        if not self._batched:
            return [self._session.run(heads, {"ids": ids}) for ids in windows]
        found: list[list[Scores]] = [[] for _ in windows]
        for numbers in _alike([len(ids) for ids in windows]):
            lengths = [len(windows[number]) for number in numbers]
            padded = np.zeros((lengths[0], len(numbers)), dtype=np.int64)
            for column, number in enumerate(numbers):
                padded[: lengths[column], column] = windows[number]
            outputs = self._session.run(heads, {"ids": padded, "lengths": np.array(lengths, dtype=np.int32)})
            for column, number in enumerate(numbers):
                found[number] = [scores[: lengths[column], column] for scores in outputs]
        return found


def _alike(lengths: Sequence[int]) -> list[list[int]]:
    """Windows to run together, longest first: four if padding wastes little, and more only of short ones."""
    groups: list[list[int]] = []
    for number in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        size, longest = (len(groups[-1]), lengths[groups[-1][0]]) if groups else (0, 0)
        share = 0.5 if size < 4 else 0.9 if size * longest < 1000 else 2
        if size and lengths[number] >= share * longest:
            groups[-1].append(number)
        else:
            groups.append([number])
    return groups
