"""Measures a trained model with and without its key, and says whether it locked."""

import io
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image

from processing.lock.examples import Examples
from processing.lock.guessing import best_guess
from processing.lock.model import LockedModel
from processing.lock.pictures import image_of
from processing.lock.scoring import accuracy, answers, relabelled_accuracy
from processing.tools import Verdict
from processing.wording import counted

JPEG_QUALITY = 90
LUCK_SIGMAS = 2.33  # a model that learnt nothing passes once in a hundred times
# Shares of the key's lead over chance.
LEAK_ALLOWED = 0.25
GUESS_DEFEATS = 0.75


@dataclass(frozen=True)
class Check:
    accuracy: dict[str, float]
    verdict: Verdict
    reason: str


def check(
    model: LockedModel,
    known: Examples,
    test: Examples,
    guesses: int,
    tell: Callable[[float], None] = lambda share: None,
) -> Check:
    """Score on `test`. A guesser chooses among keys with the `known` images."""
    network, unkeyed = model.network, answers(model.network, test.images)
    keyed = Examples(model.keyed(test.images), test.labels)
    scores = {
        "key": accuracy(network, keyed),
        "no_key": float(np.mean(unkeyed == test.labels)),
        "relabelled": relabelled_accuracy(unkeyed, test.labels),
        "best_guess": best_guess(network, model.card.scheme, known, test, guesses, tell),
        "png": accuracy(network, keyed, partial(_saved, "PNG")),
        "jpeg": accuracy(network, keyed, partial(_saved, "JPEG")),
        "chance": test.chance,
    }
    # On few images, a relabelling makes something even of answers that are pure noise.
    by_luck = relabelled_accuracy(np.random.default_rng(0).permutation(unkeyed), test.labels)
    return Check(scores, *judge(scores, len(test), guesses, by_luck))


def judge(
    scores: dict[str, float], tested: int, guesses: int, by_luck: float
) -> tuple[Verdict, str]:
    key, chance = scores["key"], scores["chance"]
    unkeyed, guessed = scores["relabelled"], scores["best_guess"]
    lead, luck = key - chance, LUCK_SIGMAS * math.sqrt(chance * (1 - chance) / tested)
    if lead <= luck:
        return Verdict.NOT_PROTECTED, (
            f"The model did not learn: with the key it gets {key:.1%} of "
            f"{counted(tested, 'test image')} right, where chance is {chance:.1%}. "
            "Give it more images or more epochs."
        )
    figures = (
        f"it gets {key:.1%} right with the key, {unkeyed:.1%} at best without it, and "
        f"{guessed:.1%} with the best of {counted(guesses, 'guessed key')}. Chance is {chance:.1%}."
    )
    if unkeyed - by_luck > LEAK_ALLOWED * lead or guessed - chance > GUESS_DEFEATS * lead:
        advice = "Train for more epochs, or with another scheme."
        return Verdict.NOT_PROTECTED, f"The model did not lock: {figures} {advice}"
    if guessed - chance > LEAK_ALLOWED * lead:
        return Verdict.UNVERIFIED, f"The lock is weak against guessing: {figures}"
    return Verdict.PROTECTED, f"The model is locked: {figures}"


def _saved(kind: str, images: np.ndarray) -> np.ndarray:
    reread = np.empty_like(images)
    for pixels, place in zip(images, reread, strict=True):
        image_of(pixels).save(file := io.BytesIO(), kind, quality=JPEG_QUALITY)
        place[:] = np.asarray(Image.open(file)).reshape(pixels.shape)
    return reread
