"""Check `--device` before a worker offers it, or that worker would take jobs only to fail them."""

import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor

from processing.errors import BadInput


def checked(name: str) -> str:
    if not (match := re.fullmatch(r"cpu|cuda:(0|[1-9][0-9]{0,2})", name)):
        raise BadInput(f"--device must be cpu or cuda:N, such as cuda:0, not {name!r}.")
    if match[1] and int(match[1]) >= (count := gpu_count()):
        raise BadInput(f"There is no {name}: torch finds {count} CUDA devices on this machine.")
    return name


def gpu_count() -> int:
    """Ask in another process, so that this one never holds torch."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as other:
        return other.submit(_count).result()


def _count() -> int:
    import torch

    return torch.cuda.device_count()
