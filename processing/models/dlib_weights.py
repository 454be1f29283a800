"""Reads the weights of dlib's ResNet recogniser from dlib's own serialisation."""

import math
from pathlib import Path

import numpy as np

# Each residual block's channels, and whether it halves the picture.
BLOCKS = (
    *[(32, False)] * 3,
    *[(64, True), (64, False), (64, False), (64, False)],
    *[(128, True), (128, False), (128, False)],
    *[(256, True), (256, False), (256, False)],
    (256, True),
)

Convolution = tuple[np.ndarray, np.ndarray]  # filters and biases


def read_weights(path: Path) -> tuple[list[Convolution], np.ndarray]:
    """Return the convolutions in order, with their affine layers folded in, and the last matrix."""
    stream = _Stream(path.read_bytes())
    convolutions, channels = [_convolution(stream, 3, 32, 7)], 32
    for width, _ in BLOCKS:
        convolutions.append(_convolution(stream, channels, width, 3))
        convolutions.append(_convolution(stream, width, width, 3))
        channels = width
    stream.skip_past(b"fc_2")
    outputs, inputs = stream.integer(), stream.integer()
    return convolutions, stream.tensor().reshape(inputs, outputs).copy()


class _Stream:
    def __init__(self, content: bytes) -> None:
        self._content, self._at = content, 0

    def skip_past(self, name: bytes) -> None:
        tag = bytes([1, len(name)]) + name
        self._at = self._content.index(tag, self._at) + len(tag)

    def integer(self) -> int:
        start = self._at + 1
        self._at = start + self._content[self._at]
        return int.from_bytes(self._content[start : self._at], "little")

    def tensor(self) -> np.ndarray:
        _version, *shape = (self.integer() for _ in range(5))
        values = np.frombuffer(self._content, "<f4", math.prod(shape), self._at)
        self._at += values.nbytes
        return values


def _convolution(stream: _Stream, inputs: int, outputs: int, side: int) -> Convolution:
    stream.skip_past(b"con_4")
    values = stream.tensor()
    filters, biases = values[:-outputs].reshape(outputs, inputs, side, side), values[-outputs:]
    stream.skip_past(b"affine_")
    gain, offset = stream.tensor().reshape(2, outputs)
    return filters * gain[:, None, None, None], biases * gain + offset
