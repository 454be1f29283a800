"""`lock attack`: what a thief gets who has the unsealed weights, but not the key."""

from pathlib import Path

import numpy as np

from processing.errors import BadInput
from processing.lock import wording
from processing.lock.checking import check
from processing.lock.course import seeded
from processing.lock.dataset import Dataset, read_dataset
from processing.lock.model import LockedModel
from processing.lock.options import AttackOptions
from processing.lock.scoring import accuracy
from processing.lock.theft import LABELS, Thief
from processing.tools import Inputs, Progress, Report, Result

LEAKED_PAIRS = (1, 10)
LEAKED_SHARES = (0.1, 0.25, 0.5)  # the paper's, of the training images


def run(inputs: Inputs, options: AttackOptions, folder: Path, progress: Progress) -> Result:
    model, source = LockedModel.load(inputs["model"][0], options.secret), inputs["data"][0]
    data = read_dataset(source, progress, shape=model.card.shape)
    if odd := sorted(set(data.classes) ^ set(model.card.classes)):
        raise BadInput(
            f"{source.name} and the model differ in their classes, such as {odd[0]!r}. "
            "Give the images that the model was trained on."
        )
    data = data.numbered_as(model.card.classes)
    random = np.random.default_rng(0)
    thief = Thief(model.network, model.card, data.train.sample(LABELS, random), data.test)

    def tell(share: float) -> None:
        progress(0.4 * share, "Guessing keys")

    with seeded(0):
        scores = check(model, data.train, data.test, options.guesses, tell).accuracy
        progress(0.4, "Searching for a key")
        searched = thief.searched_key()
        scores["key_search"] = accuracy(model.network, data.test, searched)
        progress(0.55, "Fine-tuning on a few labels")
        scores["fine_tuned"] = thief.fine_tuned(searched)
        progress(0.7, "Training from scratch on a few labels")
        scores["from_scratch"] = thief.from_scratch()
        progress(0.9, "Using leaked pairs")
        leaks = _leaks(thief, model, data, random)
    del scores["png"], scores["jpeg"]
    report = {
        "accuracy": scores,
        "thief_gain": max(scores["key_search"], scores["fine_tuned"]) - scores["from_scratch"],
        "leaked_pairs": leaks,
        "labels": len(thief.labelled),
        "guesses": options.guesses,
        "scheme": model.card.scheme,
        "images": {"train": len(data.train), "test": len(data.test)},
        "skipped": data.skipped.report(),
        "notes": wording.notes(model.card.scheme, scores),
    }
    report["table"] = wording.table(report)
    caution = "" if data.test_digest == model.card.tested_on else wording.OTHER_IMAGES
    return Result(wording.attack_summary(report) + data.skipped.sentence() + caution, report)


def _leaks(
    thief: Thief, model: LockedModel, data: Dataset, random: np.random.Generator
) -> list[Report]:
    order = random.permutation(len(data.train))
    sizes: list[tuple[int, float | None]] = [(count, None) for count in LEAKED_PAIRS]
    sizes += [(max(1, round(share * len(order))), share) for share in LEAKED_SHARES]
    leaks = []
    for count, share in sizes:
        raw = data.train.images[order[:count]]
        score = accuracy(
            model.network, data.test, thief.key_from_pairs(raw, model.keyed, data.train)
        )
        leaks.append({"pairs": len(raw), "share": share, "accuracy": score})
    return leaks
