"""The recognisers that a cloak is optimised against, in a form that has gradients."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from processing.cloak import canvas, views
from processing.cloak.canvas import Canvas
from processing.faces.alignment import FRAMINGS, Framing
from processing.faces.recognition import DLIB_THRESHOLD, OnnxRecogniser, Recogniser
from processing.models import dlib_resnet
from processing.models.device import device, fast_dtype

AVERAGES = Path(__file__).with_name("dlib_averages.json")  # benchmarks/cloak_averages.py writes it
FEATURE_BLOCK = 11  # late enough to hold identity, and still a map of the face's parts
FEATURE_WEIGHT = 8.0  # these features carry over to other recognisers better than the embedding
BATCH_FACES = 8
DROPOUT = 0.1
SHARPNESS = 4.0  # of the smooth step that stands in for a ReLU's gradient, per standard deviation


class Surrogate(ABC):
    framing: Framing
    side_px: int
    weights: tuple[float, ...]  # of each descriptor
    threshold: float
    origin: Tensor | float = 0.0  # added to an embedding, gives what the recogniser compares

    @abstractmethod
    def describe(self, crops: Tensor, varied: bool) -> list[Tensor]:
        """Return how each crop differs from the average face: its embedding, then any features."""

    def describe_clean(self, canvases: Sequence[Canvas]) -> list[Tensor]:
        """Describe faces as they are, each as the mean of itself and its mirror image."""
        parts = []
        for start in range(0, len(canvases), BATCH_FACES):
            pictures = canvas.pictures(canvases[start : start + BATCH_FACES])
            crops = views.framed(pictures, self.framing, self.side_px, jitter=0)
            outputs = self.describe(torch.cat([crops, crops.flip(3)]), varied=False)
            parts.append([output.unflatten(0, (2, -1)).mean(0) for output in outputs])
        return [torch.cat(outputs) for outputs in zip(*parts, strict=True)]


class DlibSurrogate(Surrogate):
    framing, side_px, weights = FRAMINGS["dlib"], dlib_resnet.SIDE_PX, (1.0, FEATURE_WEIGHT)
    threshold = DLIB_THRESHOLD

    def __init__(self) -> None:
        averages = json.loads(AVERAGES.read_text())
        self._network, self._varied = dlib_resnet.resnet(fast_dtype()), _Varied(averages["spreads"])
        self.origin, self._features = (
            torch.tensor(averages[key], device=device()) for key in ("embedding", "features")
        )

    def describe(self, crops: Tensor, varied: bool) -> list[Tensor]:
        embeddings, blocks = self._network(crops, self._varied if varied else None)
        return [embeddings - self.origin, blocks[FEATURE_BLOCK].flatten(1) - self._features]


class OnnxSurrogate(Surrogate):
    weights = (1.0 + FEATURE_WEIGHT,)  # as much say as dlib has

    def __init__(self, recogniser: OnnxRecogniser) -> None:
        from processing.models.onnx_graph import Graph  # onnx is slow to import, and seldom needed

        self.framing, self.side_px = recogniser.framing, recogniser.side_px
        self.threshold = recogniser.threshold
        self._card, self._graph = recogniser.card, Graph(recogniser.card.path)
        self._centre = torch.tensor(self._card.centre or 0.0, device=device())

    def describe(self, crops: Tensor, varied: bool) -> list[Tensor]:
        return [self._graph(self._card.prepared(crops)) - self._centre]


def surrogates(recognisers: Sequence[Recogniser]) -> list[Surrogate]:
    return [_surrogate(r) for r in recognisers if not r.kept_back]


def _surrogate(recogniser: Recogniser) -> Surrogate:
    return _onnx(recogniser) if isinstance(recogniser, OnnxRecogniser) else DlibSurrogate()


_onnx = cache(OnnxSurrogate)


class _Varied(dlib_resnet.Layers):
    """Makes one network act as a family of similar ones, so that no quirk of its own is enough."""

    def __init__(self, spreads: list[float]) -> None:
        self._spreads = spreads

    def activate(self, values: Tensor, index: int) -> Tensor:
        return _SmoothRelu.apply(values, SHARPNESS / self._spreads[index])

    def branch(self, values: Tensor) -> Tensor:
        kept = torch.rand(*values.shape[:2], 1, 1, device=values.device) > DROPOUT
        return values * (kept / (1 - DROPOUT)).to(values.dtype)


class _SmoothRelu(torch.autograd.Function):
    """A ReLU whose gradient also flows through units that are nearly active."""

    @staticmethod
    def forward(context: Any, values: Tensor, sharpness: float) -> Tensor:
        context.save_for_backward(values)
        context.sharpness = sharpness
        return values.relu()

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        (values,) = context.saved_tensors
        return (values * context.sharpness).sigmoid_().mul_(gradients[0]), None
