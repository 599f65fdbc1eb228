"""Where to train, and in what precision."""

import torch

from hanmed.core.errors import HanmedError


def choose_device(name: str, threads: int | None = None) -> torch.device:
    if threads:
        torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # an LSTM's vanishing gradients otherwise slow a CPU several times
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, index = name.partition(":")
    if kind not in ("cpu", "cuda") or not (index or "0").isdecimal():
        raise HanmedError(f"--device {name}: expected auto, cpu, cuda or cuda:N.")
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise HanmedError(f"--device {name}: torch sees no such GPU. Use --device cpu, or install its CUDA build.")
    torch.backends.cuda.enable_cudnn_sdp(False)  # it builds a plan for each new length, and windows have every length
    return torch.device(name)


def half_precision(device: torch.device) -> torch.dtype | None:
    """The 16-bit type that this hardware computes natively, if any. Emulating one is slower."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else None
