"""Runs a network with ONNX Runtime."""

from collections.abc import Sequence
from typing import Protocol

import onnxruntime

from hanmed.extraction.lattice import Scores
from hanmed.extraction.view import Ids

onnxruntime.disable_telemetry_events()

# A network's heads: the names of its outputs and of their transition matrices.
ENTITIES = "entities"
WORDS = "words"


class Scorer(Protocol):
    """A network as decoding sees it. Training has one too, and so validates with extraction's code."""

    @property
    def transitions(self) -> dict[str, Scores]: ...

    def emissions(self, windows: Sequence[Ids], heads: Sequence[str]) -> list[list[Scores]]:
        """For each window and head, its (characters, tags) scores."""


class OnnxScorer:
    def __init__(self, network: bytes, transitions: dict[str, Scores]) -> None:
        self.transitions = transitions
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # threads run across windows instead
        options.enable_mem_pattern = False  # it would keep a plan for every window length
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])

    def emissions(self, windows: Sequence[Ids], heads: Sequence[str]) -> list[list[Scores]]:
        # One window a call: int8 inputs are scaled per call, so a batch would change each result.
        return [self._session.run(heads, {"ids": ids}) for ids in windows]
