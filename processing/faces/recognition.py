"""Recognisers: each turns a face into a unit vector, and says how near two must be to match."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch

from processing.faces.alignment import FRAMINGS, Framing, Placement, crop
from processing.models import cards, dlib_resnet
from processing.models.device import device

DLIB_THRESHOLD = 0.91  # the cosine that corresponds to dlib's own distance of 0.6
DLIB_STRICT_THRESHOLD = 0.925  # where it takes 0.1% of pairs of strangers for one person, not 1%


class Recogniser(ABC):
    name: str
    framing: Framing
    side_px: int
    threshold: float
    strict_threshold: float  # for 0.1% false accepts
    kept_back: bool  # no cloak is optimised against it, so its check is independent

    def crops(self, rgb: np.ndarray, poses: Sequence[Placement]) -> np.ndarray:
        stacked = np.stack([crop(rgb, pose, self.framing, self.side_px) for pose in poses])
        return np.ascontiguousarray(stacked.transpose(0, 3, 1, 2), np.float32)

    def embed(self, rgb: np.ndarray, poses: Sequence[Placement]) -> np.ndarray:
        vectors = self.describe(self.crops(rgb, poses))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)

    @abstractmethod
    def describe(self, crops: np.ndarray) -> np.ndarray:
        """Take channels-first RGB crops, 0 to 255, and return a vector of any length for each."""


class DlibRecogniser(Recogniser):
    name, framing, side_px = "dlib ResNet", FRAMINGS["dlib"], dlib_resnet.SIDE_PX
    threshold, strict_threshold, kept_back = DLIB_THRESHOLD, DLIB_STRICT_THRESHOLD, False

    def __init__(self) -> None:
        self._network = dlib_resnet.resnet(torch.float32)

    def describe(self, crops: np.ndarray) -> np.ndarray:
        embeddings, _ = self._network(torch.from_numpy(crops).to(device()))
        return embeddings.cpu().numpy()


class OnnxRecogniser(Recogniser):
    def __init__(self, card: cards.Card, path: Path) -> None:
        self.card, self.name, self.threshold = card, card.name, card.threshold
        self.framing, self.side_px = FRAMINGS[card.framing], card.side_px
        self.strict_threshold = card.threshold
        self.kept_back = card.use == "check"
        self._network = cv2.dnn.readNetFromONNX(str(path))
        self._lock = threading.Lock()  # a network's input serves one call at a time

    def describe(self, crops: np.ndarray) -> np.ndarray:
        rows = []
        with self._lock:
            for picture in self.card.prepared(crops):
                self._network.setInput(np.ascontiguousarray(picture[None]))
                rows.append(self._network.forward().flatten())
        return np.stack(rows) - np.array(self.card.centre or 0, np.float32)


def installed() -> list[Recogniser]:
    """Every recogniser in the models folder. dlib's comes first."""
    return [DlibRecogniser(), *(_load(c, c.path.stat().st_mtime_ns) for c in cards.installed())]


@cache
def _load(card: cards.Card, version: int) -> OnnxRecogniser:
    return OnnxRecogniser(card, card.path)
