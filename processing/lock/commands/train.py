"""`lock train`: train with the key, train without it for comparison, check, and seal."""

import json
from pathlib import Path

from processing.lock import wording
from processing.lock.card import Card
from processing.lock.checking import check
from processing.lock.course import Course, seeded
from processing.lock.dataset import Dataset, read_dataset
from processing.lock.keying import default_scheme
from processing.lock.model import LockedModel
from processing.lock.options import EPOCHS, MODEL_FILE, QUICK_EPOCHS, REPORT_FILE, TrainOptions
from processing.lock.resuming import ResumableTraining
from processing.lock.scoring import accuracy
from processing.models.device import device
from processing.tools import CHECKPOINT, Inputs, Progress, Result, ResultFile, Verdict

TRAINING_SHARE = 0.9  # of the job


def run(inputs: Inputs, options: TrainOptions, folder: Path, progress: Progress) -> Result:
    key, data = options.secret, read_dataset(inputs["data"][0], progress, options.size)
    card = _card(data, options)
    epochs = options.epochs or (QUICK_EPOCHS if options.quick else EPOCHS)
    course = Course(data.train, epochs, card.mirror, int.from_bytes(key.stream("training", 7)))
    baseline_time = 0 if options.no_baseline else 2 if card.network == "tiles" else 0.75
    locked_share = TRAINING_SHARE / (1 + baseline_time)
    with seeded(course.seed):
        training = ResumableTraining(card, key, course, data.test, folder / CHECKPOINT, progress)
        model = LockedModel(training.locked(0, locked_share), card, key)
        unlocked = None
        if not options.no_baseline:
            unlocked = accuracy(training.unlocked(locked_share, TRAINING_SHARE), data.test)

    def tell(share: float) -> None:
        done = TRAINING_SHARE + (1 - TRAINING_SHARE) * share
        progress(done, "Trying it without the key", training.interim)

    checked = check(model, data.train, data.test, options.guesses, tell)
    cost = None if unlocked is None else unlocked - checked.accuracy["key"]
    report = {
        "accuracy": checked.accuracy | {"unlocked": unlocked},
        "cost": cost,
        "guesses": options.guesses,
        **card.header(),
        "epochs": epochs,
        "images": {"train": len(data.train), "test": len(data.test)},
        "skipped": data.skipped.report(),
        "device": device().type,
        "resumed": training.resumed,
        "notes": wording.notes(card.scheme, checked.accuracy),
        **training.interim,
    }
    report["table"] = wording.table(report)
    summary = checked.reason + wording.cost_sentence(cost) + data.skipped.sentence()
    failed = checked.verdict is Verdict.NOT_PROTECTED
    if failed and not options.keep_unprotected:
        return Result(summary, report, verdict=checked.verdict)
    files = (
        ResultFile(folder / MODEL_FILE, reusable_as="model", shareable=True),
        ResultFile(folder / REPORT_FILE),
    )
    result = Result(summary, report, files, checked.verdict, delivered_anyway=failed)
    model.save(folder / MODEL_FILE)
    (folder / REPORT_FILE).write_text(json.dumps({"version": 1} | result.public_report, indent=1))
    return result


def _card(data: Dataset, options: TrainOptions) -> Card:
    shape = data.train.shape
    scheme = options.scheme or default_scheme(shape)
    deep = shape[2] > 1 and scheme != "block" and not options.quick
    network = options.network or ("resnet20" if deep else "cnn" if scheme == "light" else "tiles")
    return Card(scheme, network, shape, data.classes, options.mirror, data.test_digest)
