"""Lock a network of your own, from Python. docs/lock.md has an example."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

from processing.errors import BadInput
from processing.lock import checking, networks
from processing.lock.card import Card
from processing.lock.decoys import Decoys
from processing.lock.examples import Examples
from processing.lock.keying import default_scheme
from processing.lock.keys import Key
from processing.lock.model import LockedModel
from processing.lock.options import EPOCHS
from processing.lock.scoring import as_bytes, logits
from processing.lock.training import RATE, Trainer

KEPT_IMAGES = 2_000  # for the thief whom `additive` and `spatial` are trained against

# Batches of images and labels. The images are (count, channels, height, width), 0 to 1 or uint8.
Loader = DataLoader | Sequence[tuple[Tensor, Tensor]]


def train_locked(
    network: nn.Module,
    loader: Loader,
    key: Key,
    *,
    epochs: int = EPOCHS,
    scheme: str | None = None,
    classes: Sequence[str] | None = None,
    rate: float = RATE,
) -> LockedModel:
    """Train `network` in place. It takes images from 0 to 1, and ends in an `nn.Linear`."""
    kept = _gathered(loader, KEPT_IMAGES)
    scheme = scheme or default_scheme(kept.shape)
    name, network = type(network).__name__, networks.Adopted(network)
    count = logits(network, kept.images[:1]).shape[1]
    if classes and len(classes) != count:
        raise BadInput(f"The network gives {count} logits, but {len(classes)} classes are named.")
    trainer = Trainer(network, epochs * len(loader), Decoys(key, scheme, kept.images), rate)
    random = np.random.default_rng(int(torch.randint(2**62, ())))
    for _ in range(epochs):
        for batch in _batches(loader):
            trainer.learn(batch, random)
    names = tuple(map(str, classes or range(count)))
    card = Card(scheme, name, kept.shape, names)
    return LockedModel(network.eval(), card, key)


def check(model: LockedModel, loader: Loader, guesses: int = 1_000) -> checking.Check:
    """Measure the model on held-out images, and say whether it locked."""
    test = _gathered(loader)
    return checking.check(model, test, test, guesses)


def _batches(loader: Loader) -> Iterator[Examples]:
    for images, labels in loader:
        floats = images / 255 if images.dtype == torch.uint8 else images
        if floats.ndim != 4 or floats.shape[1] not in (1, 3):
            raise BadInput("Images must be (count, channels, height, width), with 1 or 3 channels.")
        if not -1e-3 <= floats.min() <= floats.max() <= 1 + 1e-3:
            raise BadInput("Pixels must run from 0 to 1. Normalise them inside the network.")
        yield Examples(as_bytes(floats), labels.long().cpu().numpy())


def _gathered(loader: Loader, enough: float = np.inf) -> Examples:
    batches, count = [], 0
    for batch in _batches(loader):
        batches.append(batch)
        if (count := count + len(batch)) >= enough:
            break
    if not batches:
        raise BadInput("The loader gave no images.")
    images = np.concatenate([batch.images for batch in batches])
    return Examples(images, np.concatenate([batch.labels for batch in batches]))
