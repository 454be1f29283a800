"""What a thief can do with the unsealed weights and a few labelled images or leaked pairs."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from processing.lock import networks
from processing.lock.card import Card
from processing.lock.course import Course
from processing.lock.examples import Examples
from processing.lock.imitation import Imitation, SoftShuffle, imitation
from processing.lock.keying import is_shuffle
from processing.lock.pairs import fitted_perturbation, solved_shuffle
from processing.lock.scoring import Transform, accuracy, as_floats, unchanged
from processing.lock.training import Trainer, with_hidden
from processing.models.device import device

LABELS = 100
UNLABELLED = 1_600
SEARCH_STEPS = 600
LOUDNESS_WEIGHTS = (0.1, 0.3)  # a search also looks for inputs that wake the last hidden layer
TUNING_EPOCHS = 6  # of 50 batches
TUNING_RATES = (5e-4, 2e-3)


class LeakingReLU(nn.Module):
    """A ReLU that still passes gradients when it is silent, as a locked one is without the key."""

    def forward(self, features: Tensor) -> Tensor:
        leaky = F.leaky_relu(features, 0.1)
        return leaky + (features.relu() - leaky).detach()


@dataclass(frozen=True)
class Thief:
    """Each method tries a few settings and keeps the best on `test`, which favours the thief."""

    network: nn.Module
    card: Card
    labelled: Examples
    test: Examples

    def searched_key(self) -> Transform:
        course = replace(self._course, epochs=SEARCH_STEPS)
        return self._best(
            self._search(imitation(self.card.scheme, self.card.shape), course, 1, weight)
            for weight in LOUDNESS_WEIGHTS
        )

    def key_from_pairs(self, raw: np.ndarray, keyed: Transform, others: Examples) -> Transform:
        """What the pairs leave open is searched out on `others`, without their labels."""
        if not is_shuffle(self.card.scheme):
            return fitted_perturbation(self.card.scheme, raw, keyed)
        solved, possible = solved_shuffle(self.card.scheme, raw, keyed)
        if possible.sum() == solved.order.size:
            return solved
        stand_in = SoftShuffle(self.card.scheme, self.card.shape).to(device())
        stand_in.start_from(solved, possible)
        course = Course(others.sample(UNLABELLED, np.random.default_rng(0)), SEARCH_STEPS, False, 0)
        return self._best([solved, self._search(stand_in, course, 0, 1)])

    def fine_tuned(self, searched: Transform) -> float:
        starts = [(transform, rate) for transform in (unchanged, searched) for rate in TUNING_RATES]
        return max(self._trained(self._copy(), transform, rate) for transform, rate in starts)

    def from_scratch(self) -> float:
        """Train the same network afresh, and the stacked CNN, which does well on few images."""
        shape, classes = self.card.shape, len(self.card.classes)
        return max(
            self._trained(networks.build(name, shape, classes), unchanged, rate)
            for name in sorted({self.card.network, "cnn"})
            for rate in TUNING_RATES
        )

    @property
    def _course(self) -> Course:
        return Course(self.labelled, TUNING_EPOCHS, self.card.mirror, seed=0)

    def _copy(self) -> nn.Module:
        network = copy.deepcopy(self.network)
        for name, layer in list(network.named_modules()):
            if isinstance(layer, nn.ReLU):
                network.set_submodule(name, LeakingReLU())
        return network

    def _best(self, found: Iterable[Transform]) -> Transform:
        return max(found, key=lambda transform: accuracy(self.network, self.test, transform))

    def _search(
        self, stand_in: Imitation, course: Course, label_weight: float, loudness_weight: float
    ) -> Transform:
        network = self._copy().eval().requires_grad_(False)
        optimiser = torch.optim.Adam(stand_in.parameters(), stand_in.rate)
        for batch, _ in islice(course.batches(), SEARCH_STEPS):
            logits, hidden = with_hidden(network, stand_in(as_floats(batch.images)))
            error = F.cross_entropy(logits, torch.tensor(batch.labels, device=device()))
            optimiser.zero_grad()
            (label_weight * error - loudness_weight * hidden.mean()).backward()
            optimiser.step()
        return stand_in.transform

    def _trained(self, network: nn.Module, transform: Transform, rate: float) -> float:
        trainer = Trainer(network, self._course.steps, rate=rate)
        for batch, random in self._course.batches():
            trainer.learn(Examples(transform(batch.images), batch.labels), random)
        return accuracy(network, self.test, transform)
