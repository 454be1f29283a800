"""Running a network on images, and counting what it gets right."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from processing.lock.examples import Examples
from processing.models.device import device, fast_dtype

BATCH_VALUES = 2**18  # of the images in one pass

Transform = Callable[[np.ndarray], np.ndarray]


def unchanged(images: np.ndarray) -> np.ndarray:
    return images


def as_floats(images: np.ndarray) -> Tensor:
    return torch.tensor(images, device=device()).permute(0, 3, 1, 2) / 255


def as_bytes(images: Tensor) -> np.ndarray:
    return (images.permute(0, 2, 3, 1) * 255).round().clamp(0, 255).byte().cpu().numpy()


def fast() -> torch.autocast:
    return torch.autocast(device().type, torch.bfloat16, enabled=fast_dtype() == torch.bfloat16)


def logits(network: nn.Module, images: np.ndarray, transform: Transform = unchanged) -> np.ndarray:
    network.eval()
    count = max(1, BATCH_VALUES // images[0].size)
    with torch.no_grad(), fast():
        parts = (transform(images[at : at + count]) for at in range(0, len(images), count))
        return torch.cat([network(as_floats(part)).float() for part in parts]).cpu().numpy()


def answers(network: nn.Module, images: np.ndarray, transform: Transform = unchanged) -> np.ndarray:
    return logits(network, images, transform).argmax(axis=1)


def accuracy(network: nn.Module, examples: Examples, transform: Transform = unchanged) -> float:
    return float(np.mean(answers(network, examples.images, transform) == examples.labels))


def relabelled_accuracy(given: np.ndarray, labels: np.ndarray) -> float:
    """Score the answers as if each meant the class that most often lies behind it."""
    counts = np.zeros((given.max() + 1, labels.max() + 1), np.int64)
    np.add.at(counts, (given, labels), 1)
    return float(counts.max(axis=1).sum() / len(labels))
