"""Labelled images in memory, and the batches that training draws from them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from processing.lock.keying import Shape


@dataclass(frozen=True)
class Examples:
    images: np.ndarray  # uint8: count, height, width, channels
    labels: np.ndarray  # int64, from 0

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, chosen: slice | np.ndarray) -> Self:
        return type(self)(self.images[chosen], self.labels[chosen])

    @property
    def shape(self) -> Shape:
        return self.images.shape[1:]

    @property
    def chance(self) -> float:
        """The accuracy of always answering the commonest class."""
        return float(np.bincount(self.labels).max() / len(self))

    def sample(self, count: int, random: np.random.Generator) -> Self:
        """Draw up to `count`, as evenly from the classes as they allow."""
        order = random.permutation(len(self))
        return self[order[ranks_in_class(self.labels[order]).argsort(kind="stable")[:count]]]


def ranks_in_class(labels: np.ndarray) -> np.ndarray:
    """Number each class's members from 0, in their order."""
    order = labels.argsort(kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks


def augmented(images: np.ndarray, mirror: bool, random: np.random.Generator) -> np.ndarray:
    """Shift some of the images a little, and mirror half if that keeps their class."""
    count, height, width, channels = images.shape
    # Photos gain from He et al.'s shifts of an eighth. Grey images tend to come centred.
    reach, share = (height // 8, 1.0) if channels > 1 else (max(1, height // 28), 0.5)
    padded = np.pad(images, ((0, 0), (reach, reach), (reach, reach), (0, 0)), "edge")
    views = np.lib.stride_tricks.sliding_window_view(padded, (height, width, channels), (1, 2, 3))
    offsets = random.integers(0, 2 * reach + 1, (2, count))
    top, left = np.where(random.random(count) < share, offsets, reach)
    shifted = views[np.arange(count), top, left, 0]
    if mirror:
        flipped = random.random(count) < 0.5
        shifted[flipped] = shifted[flipped, :, ::-1]
    return shifted
