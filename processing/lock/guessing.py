"""The brute-force attack: try many keys, and keep the best."""

from collections.abc import Callable

import numpy as np
from torch import nn

from processing.lock.decoys import guessed_key
from processing.lock.examples import Examples
from processing.lock.keying import keying
from processing.lock.keys import Key
from processing.lock.scoring import accuracy, logits

FIRST_IMAGES, SECOND_IMAGES = 50, 1_000  # of the thief's own, in the two rounds
SECOND_SHARE, FINAL_SHARE = 0.02, 0.001  # of the keys
FEWEST_KEPT = 3
IMAGES_AT_ONCE = 400


def best_guess(
    network: nn.Module,
    scheme: str,
    known: Examples,
    test: Examples,
    count: int,
    tell: Callable[[float], None],
) -> float:
    """Screen `count` keys on `known` images, and return the finalists' best accuracy on `test`."""
    random = np.random.default_rng(0)
    keys = [guessed_key(random) for _ in range(count)]
    rounds = ((FIRST_IMAGES, SECOND_SHARE, 0.0, 0.6), (SECOND_IMAGES, FINAL_SHARE, 0.6, 0.3))
    for images, kept, start, span in rounds:
        sample, scores = known.sample(images, random), list[tuple[float, float]]()
        together = max(1, IMAGES_AT_ONCE // len(sample))
        for at in range(0, len(keys), together):
            tell(start + span * at / len(keys))
            scores += _promise(network, scheme, keys[at : at + together], sample)
        ranked = sorted(range(len(keys)), key=scores.__getitem__, reverse=True)
        keys = [keys[number] for number in ranked[: max(FEWEST_KEPT, round(count * kept))]]
    return max(accuracy(network, test, keying(key, scheme, test.shape)) for key in keys)


def _promise(
    network: nn.Module, scheme: str, keys: list[Key], sample: Examples
) -> list[tuple[float, float]]:
    """Give each key's accuracy and, since most tie at chance, its leaning to the true class."""
    images = np.concatenate([keying(key, scheme, sample.shape)(sample.images) for key in keys])
    scores = logits(network, images).reshape(len(keys), len(sample), -1)
    right = (scores.argmax(axis=2) == sample.labels).mean(axis=1)
    leaning = scores[:, np.arange(len(sample)), sample.labels] - scores.mean(axis=2)
    return list(zip(right, leaning.mean(axis=1), strict=True))
