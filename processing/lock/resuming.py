"""Runs a training so that it can be watched as it goes, and picked up after a crash."""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from processing.errors import BadInput
from processing.lock import networks, sealing
from processing.lock.card import Card
from processing.lock.course import Course
from processing.lock.decoys import Decoys
from processing.lock.examples import Examples
from processing.lock.keys import Key
from processing.lock.model import write_sealed
from processing.lock.scoring import accuracy
from processing.lock.training import Trainer, within
from processing.tools import Progress, Report

SAVE_EVERY_S = 20
CURVE_POINTS = 20  # at least, and one an epoch
CURVE_IMAGES = 1_000


class ResumableTraining:
    def __init__(
        self, card: Card, key: Key, course: Course, test: Examples, path: Path, progress: Progress
    ) -> None:
        self._card, self._key, self._course = card, key, course
        self._path, self._progress = path, progress
        self._watched = test.sample(CURVE_IMAGES, np.random.default_rng(0))
        self._fingerprint = _fingerprint(card, course)
        self._curve: list[Report] = []
        self._state: dict[str, Tensor] = {}
        self._save_at = 0.0
        with suppress(FileNotFoundError, BadInput):  # another key's, or damaged: start afresh
            header, tensors = sealing.unseal(key, path.read_bytes(), path.name)
            if header.get("training") == self._fingerprint:
                self._curve, self._state = header["curve"], safetensors.torch.load(tensors)
        self.resumed = bool(self._state)

    @property
    def interim(self) -> Report:
        return {"epochs": self._course.epochs, "curve": list(self._curve)}

    def locked(self, start: float, end: float) -> nn.Module:
        """Train the locked model, as progress goes from `start` to `end`."""
        decoys = Decoys(self._key, self._card.scheme, self._course.examples.images)
        trainer, steps = self._trainer(self._card.network, decoys), self._course.steps
        for step in self._steps("locked", trainer, start, end):
            if step * max(CURVE_POINTS, self._course.epochs) // steps > len(self._curve):
                point = {
                    "epoch": round(step / steps * self._course.epochs, 2),
                    "key": accuracy(trainer.network, self._watched, decoys.true),
                    "no_key": accuracy(trainer.network, self._watched),
                }
                self._curve.append(point)
        return trainer.network.eval()

    def unlocked(self, start: float, end: float) -> nn.Module:
        """Train an ordinary model alike. `tiles` exists for the lock, so `cnn` stands in for it."""
        trainer = self._trainer(
            "cnn" if self._card.network == "tiles" else self._card.network, None
        )
        for _ in self._steps("unlocked", trainer, start, end):
            pass
        return trainer.network.eval()

    def _trainer(self, name: str, decoys: Decoys | None) -> Trainer:
        network = networks.build(name, self._card.shape, len(self._card.classes))
        return Trainer(network, self._course.steps, decoys)

    def _steps(self, phase: str, trainer: Trainer, start: float, end: float) -> Iterator[int]:
        if saved := within(self._state, phase):
            trainer.restore(saved)
            torch.set_rng_state(saved["random"])
        stage = (
            "Training with the key" if trainer.decoys else "Training an unlocked model to compare"
        )
        for batch, random in self._course.batches(trainer.step):
            self._progress(
                start + (end - start) * trainer.step / trainer.steps, stage, self.interim
            )
            trainer.learn(batch, random)
            yield trainer.step
            if trainer.step == trainer.steps or time.monotonic() >= self._save_at:
                self._save(phase, trainer)

    def _save(self, phase: str, trainer: Trainer) -> None:
        state = trainer.state() | {"random": torch.get_rng_state()}
        self._state |= {f"{phase}/{name}": value for name, value in state.items()}
        header = {"training": self._fingerprint, "curve": self._curve}
        write_sealed(self._path, self._key, header, self._state)
        self._save_at = time.monotonic() + SAVE_EVERY_S


def _fingerprint(card: Card, course: Course) -> str:
    digest = hashlib.sha256(json.dumps([card.header(), course.steps, course.seed]).encode())
    digest.update(np.ascontiguousarray(course.examples.images).data)
    digest.update(course.examples.labels.tobytes())
    return digest.hexdigest()
