"""What a thief can do with the unsealed weights and a few labelled images."""

import copy
from dataclasses import dataclass, replace
from itertools import islice

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from processing.lock import networks
from processing.lock.card import Card
from processing.lock.course import Course
from processing.lock.examples import Examples
from processing.lock.imitation import imitation
from processing.lock.scoring import Transform, accuracy, as_floats, unchanged
from processing.lock.training import Trainer, with_hidden
from processing.models.device import device

LABELS = 100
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
        found = [self._search(weight) for weight in LOUDNESS_WEIGHTS]
        return max(found, key=lambda transform: accuracy(self.network, self.test, transform))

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

    def _search(self, loudness_weight: float) -> Transform:
        network = self._copy().eval().requires_grad_(False)
        stand_in = imitation(self.card.scheme, self.card.shape)
        optimiser = torch.optim.Adam(stand_in.parameters(), stand_in.rate)
        for batch, _ in islice(replace(self._course, epochs=SEARCH_STEPS).batches(), SEARCH_STEPS):
            logits, hidden = with_hidden(network, stand_in(as_floats(batch.images)))
            loss = F.cross_entropy(logits, torch.tensor(batch.labels, device=device()))
            optimiser.zero_grad()
            (loss - loudness_weight * hidden.mean()).backward()
            optimiser.step()
        return stand_in.transform

    def _trained(self, network: nn.Module, transform: Transform, rate: float) -> float:
        trainer = Trainer(network, self._course.steps, rate=rate)
        for batch, random in self._course.batches():
            trainer.learn(Examples(transform(batch.images), batch.labels), random)
        return accuracy(network, self.test, transform)
