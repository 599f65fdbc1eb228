"""Runs a network with ONNX Runtime."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import onnxruntime

from hanmed.errors import HanmedError
from hanmed.extraction.lattice import Scores
from hanmed.extraction.view import Ids

onnxruntime.disable_telemetry_events()

# A network's heads: the names of its outputs and of their transition matrices.
ENTITIES = "entities"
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

    def emissions(self, windows: Sequence[Ids], heads: Sequence[str]) -> list[list[Scores]]:
        # One window a call: int8 inputs are scaled per call, so a batch would change each result.
        return [self._session.run(heads, {"ids": ids}) for ids in windows]
