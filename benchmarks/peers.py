"""What hanmed is timed against. Each peer is loaded and warm, uses every core, and reads and writes no file."""

import logging
import multiprocessing
import tempfile
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
import transformers
from command import timed
from crf_peer import Crf
from onnxruntime.quantization import quantize_dynamic

from hanmed.tagging.threads import available_cores

BERT = "google-bert/bert-base-chinese"
BERT_CHARACTERS = 2000  # a sample of each input, since all of it would take hours
CORES = available_cores()


def int8_session(module: torch.nn.Module, example: torch.Tensor) -> onnxruntime.InferenceSession:
    """On one thread, as ours run. Threads across inputs are the faster way for these too."""
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        traced, quantised = Path(scratch, "float.onnx"), Path(scratch, "int8.onnx")
        axes = {"x": {0: "batch", 1: "length"}}
        torch.onnx.export(module, (example,), traced, input_names=["x"], dynamic_axes=axes, dynamo=False)
        quantize_dynamic(traced, quantised, per_channel=True, reduce_range=True)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(quantised, options)


class _Hidden(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=ids).last_hidden_state


class Bert:
    """The encoder alone, with no BiLSTM, decoding or padding. Short texts of one length share a batch."""

    def __init__(self) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        torch.set_num_threads(CORES)
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(BERT)
        self._model = _Hidden(transformers.AutoModel.from_pretrained(BERT)).eval()
        self._session = int8_session(self._model, torch.ones(2, 9, dtype=torch.int64))

    def rates(self, texts: list[str]) -> tuple[float, float]:
        """Characters a second in PyTorch float32, and in ONNX Runtime int8."""
        by_length: dict[int, list[list[int]]] = {}
        for piece in (text[at : at + 510] for text in texts for at in range(0, len(text), 510)):
            by_length.setdefault(len(piece), []).append(
                self._tokenizer.convert_tokens_to_ids(["[CLS]", *piece, "[SEP]"])
            )
        batches = [
            np.array(own[at : at + 512 // n]) for n, own in by_length.items() for at in range(0, len(own), 512 // n)
        ]
        np.random.default_rng(0).shuffle(order := np.arange(len(batches)))
        sizes = np.cumsum([batches[number][:, 2:].size for number in order])
        sample = [batches[number] for number in order[: np.searchsorted(sizes, BERT_CHARACTERS) + 1]]
        characters = sizes[len(sample) - 1]
        with torch.inference_mode(), ThreadPoolExecutor(CORES) as pool:
            self._model(torch.from_numpy(sample[0]))
            plain = timed(lambda: [self._model(torch.from_numpy(ids)) for ids in sample], repeats=1)
            int8 = timed(lambda: list(pool.map(lambda ids: self._session.run(None, {"x": ids}), sample * 2 * CORES)), 1)
        return characters / plain, 2 * CORES * characters / int8


def spacy_rate(nlp: Any, texts: list[str]) -> float:
    """The better of one process and one for each core."""

    def run(processes: int) -> Callable[[], object]:
        return lambda: list(nlp.pipe(texts, n_process=processes, batch_size=max(1, min(64, len(texts) // (2 * CORES)))))

    return sum(map(len, texts)) / min(timed(run(processes), repeats=1) for processes in (CORES, 1))


def _tag_all(model: Path, texts: list[str]) -> float:
    crf = Crf(model)
    return timed(lambda: list(map(crf, texts)), repeats=1)


def crf_rate(model: Path, texts: list[str]) -> float:
    """With a process for each core, each of which times only its own share."""
    with multiprocessing.get_context("fork").Pool(CORES) as pool:
        seconds = pool.starmap(_tag_all, [(model, texts[core::CORES]) for core in range(CORES)], chunksize=1)
    return sum(map(len, texts)) / max(seconds)


def matrix_rate(threads: int = 1) -> float:
    """Operations a second in a large int8 matrix product on each thread."""
    size = 2048
    session = int8_session(torch.nn.Linear(size, size, bias=False), example := torch.randn(size, size))
    feeds = [{"x": example.numpy()}] * 10 * threads
    with ThreadPoolExecutor(threads) as pool:
        return len(feeds) * 2 * size**3 / timed(lambda: list(pool.map(lambda feed: session.run(None, feed), feeds)))
