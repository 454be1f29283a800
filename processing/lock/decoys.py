"""The unauthorised images that a network is taught to fail on."""

from dataclasses import replace

import numpy as np

from processing.lock.examples import Examples
from processing.lock.keying import Shuffle, keying
from processing.lock.keys import KEY_BYTES, Key
from processing.lock.pairs import fitted_perturbation
from processing.lock.scoring import Transform, unchanged

SHARE = 1 / 4  # of a batch. The paper adds three whole batches, and so takes four times as long.
REDRAWN = (0.4, 1.0)  # how much of the true key a near miss gets wrong
BLURRED_DETAIL = 0.5  # the most that a blurred decoy keeps of its blocks' contrast, out of order


def guessed_key(random: np.random.Generator) -> Key:
    return Key(random.bytes(KEY_BYTES))


class Decoys:
    def __init__(self, key: Key, scheme: str, images: np.ndarray) -> None:
        """`images` are what the paper's imagined thief fits a transform to."""
        self.scheme, self.shape = scheme, images.shape[1:]
        self.true = keying(key, scheme, self.shape)
        self._fitted: Transform = unchanged
        if not isinstance(self.true, Shuffle):
            self._fitted = fitted_perturbation(scheme, images, self.true)

    def drawn(self, batch: Examples, random: np.random.Generator) -> Examples:
        """Return the batch's first images: some raw, some with a wrong key, some nearly right."""
        kinds: list[Transform] = [unchanged, keying(guessed_key(random), self.scheme, self.shape)]
        if isinstance(self.true, Shuffle):
            misses = (_near_miss, _misordered, _blurred)
            kinds += [miss(self.true, random) for miss in misses]
        else:
            kinds.append(self._fitted)
        chosen = np.arange(max(round(len(batch) * SHARE), 2 * len(kinds))) % len(batch)
        parts = np.array_split(batch.images[chosen], len(kinds))
        images = [kind(part) for kind, part in zip(kinds, parts, strict=True)]
        return Examples(np.concatenate(images), batch.labels[chosen])


def _near_miss(true: Shuffle, random: np.random.Generator) -> Transform:
    """Redraw some of the blocks' keys, or some of the one key that all blocks share."""
    order, redrawn = _reordered(true, random)
    negated = true.negated ^ (redrawn & (random.random(order.shape) < 0.5))
    return replace(true, order=order, negated=negated)


def _misordered(true: Shuffle, random: np.random.Generator) -> Transform:
    """The right signs in a wrong order. A plain background tells a thief the signs."""
    return replace(true, order=_reordered(true, random)[0])


def _blurred(true: Shuffle, random: np.random.Generator) -> Transform:
    """The right signs on each block's average, which is where a gradient search goes first."""
    detail = random.uniform(0, BLURRED_DETAIL)

    def transform(images: np.ndarray) -> np.ndarray:
        flat = images.reshape(len(images), -1).copy()
        values = flat[:, true.blocks]
        mean = values.mean(axis=2, keepdims=True)
        flat[:, true.blocks] = mean + detail * (random.permuted(values, axis=2) - mean)
        return true(flat.reshape(images.shape))

    return transform


def _reordered(true: Shuffle, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return an order that is partly redrawn, and where it is."""
    count, values = true.order.shape
    size = (count, 1) if count > 1 else (1, values)
    ranks = random.permutation(max(size)).reshape(size)
    redrawn = np.broadcast_to(ranks < random.uniform(*REDRAWN) * max(size), (count, values))
    order = true.order.copy()
    if count > 1:
        order[redrawn] = random.permuted(order, axis=1)[redrawn]
    else:
        order[redrawn] = random.permutation(order[redrawn])
    return order, redrawn
