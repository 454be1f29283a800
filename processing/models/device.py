"""Where torch computes, and in which number format."""

import os
from functools import cache

import torch


@cache
def device() -> torch.device:
    """The one in AISAFE_DEVICE, which a worker sets from `--device`; else any GPU."""
    best = "cuda" if torch.cuda.is_available() else "cpu"
    chosen = torch.device(os.environ.get("AISAFE_DEVICE") or best)
    if chosen.type == "cuda" and chosen.index is not None:
        torch.cuda.set_device(chosen)
    return chosen


@cache
def fast_dtype() -> torch.dtype:
    """bfloat16 doubles the speed where the hardware has it, and is far slower where it has not."""
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32
