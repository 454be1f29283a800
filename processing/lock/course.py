"""The order of a training: how many batches, and what is in each."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch

from processing.lock.examples import Examples, augmented

FEWEST_BATCHES = 50  # in an epoch: a small set is gone through again, shifted differently
SMALLEST_BATCH, LARGEST_BATCH = 32, 256
BATCH_PIXELS = 256 * 64**2  # larger images come in smaller batches


@dataclass(frozen=True)
class Course:
    """Any step can be made again from its number, so a resumed training ends as a whole one."""

    examples: Examples
    epochs: int
    mirror: bool
    seed: int

    @property
    def batch(self) -> int:
        height, width, _ = self.examples.shape
        wanted = min(len(self.examples) // FEWEST_BATCHES, BATCH_PIXELS // (height * width))
        return min(max(wanted, SMALLEST_BATCH), LARGEST_BATCH, len(self.examples))

    @property
    def steps(self) -> int:
        return self.epochs * max(len(self.examples) // self.batch, FEWEST_BATCHES)

    def batches(self, start: int = 0) -> Iterator[tuple[Examples, np.random.Generator]]:
        """Give each batch from step `start`, with the random numbers for the rest of its step."""
        for step in range(start, self.steps):
            lap, place = divmod(step, len(self.examples) // self.batch)
            if step == start or not place:
                order = np.random.default_rng([self.seed, 0, lap]).permutation(len(self.examples))
            random = np.random.default_rng([self.seed, 1, step])
            chosen = self.examples[order[place * self.batch : (place + 1) * self.batch]]
            yield Examples(augmented(chosen.images, self.mirror, random), chosen.labels), random


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed torch, whose layers take no generator, and put its state back afterwards."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        yield
