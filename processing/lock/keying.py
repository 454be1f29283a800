"""What an authorised camera does to a picture. It needs only numpy.

Images are uint8, (count, height, width, channels), before and after, so a PNG holds a keyed image
exactly. Every step is exact in whole numbers, so every platform gives the same bytes.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from processing.errors import BadInput
from processing.lock.keys import Key

Shape = tuple[int, ...]  # height, width, channels

BLOCK_PX = 4
HIDDEN = 256  # the paper's random network: four layers, no bias
LEVELS = 4  # its N: a pattern has 2N + 1 values
ADDITIVE_BUDGET = 12.75  # its s of 0.1 on a range of 2, in grey levels
PATTERN_PX = 32  # the paper's largest image; a larger one gets a coarser pattern
CHUNK_VALUES = 2**17  # keeps the working arrays in the processor's cache


@dataclass(frozen=True)
class Shuffle:
    """`block` and `light`: reorder the values in each block, and turn half of them negative."""

    order: np.ndarray  # (blocks, values): where in its block each value comes from
    negated: np.ndarray  # likewise; both have one row when all blocks share a key
    blocks: np.ndarray  # from `blocks_of`
    shape: Shape

    @cached_property
    def _flat(self) -> tuple[np.ndarray, np.ndarray]:
        source, mask = np.empty(self.blocks.size, np.intp), np.empty(self.blocks.size, np.uint8)
        source[self.blocks] = self.blocks[:, :1] + self.blocks[0][self.order]
        mask[self.blocks] = self.negated * 255
        return source, mask

    def __call__(self, images: np.ndarray) -> np.ndarray:
        _check_layout(images, self.shape)
        source, mask = self._flat
        keyed = np.take(images.reshape(len(images), -1), source, axis=1)
        keyed ^= mask
        return keyed.reshape(images.shape)


@dataclass(frozen=True)
class Perturbation:
    """`additive` and `spatial`: a random network reads the image, and its output disturbs it."""

    weights: list[np.ndarray]
    spatial: bool
    shape: Shape

    def __call__(self, images: np.ndarray) -> np.ndarray:
        _check_layout(images, self.shape)
        count = max(1, CHUNK_VALUES // images[0].size)
        parts = (images[at : at + count] for at in range(0, len(images), count))
        disturb = _warped if self.spatial else _added
        return np.concatenate([disturb(part, self._pattern(part)) for part in parts])

    def _pattern(self, images: np.ndarray) -> np.ndarray:
        """Equation 2.6, in steps from -LEVELS to LEVELS."""
        count, height, width, _ = images.shape
        step = pattern_step(images.shape[1:])
        seen = images[:, ::step, ::step]
        # Sums are whole, under 2**20 in the first layer and 2**44 in the last, so these floats
        # hold them exactly in any order of adding.
        signal = (seen.reshape(count, -1) * np.float32(2) - 255) @ self.weights[0]
        for layer in self.weights[1:]:
            signal = np.maximum(signal, 0, dtype=np.float64) @ layer
        low = signal.min(axis=1, keepdims=True)
        span = np.maximum(signal.max(axis=1, keepdims=True) - low, 1)
        signal -= low - span / (4 * LEVELS)  # the half step that turns truncating into rounding
        signal /= span / (2 * LEVELS)
        pattern = (signal.astype(np.int16) - LEVELS).reshape(*seen.shape[:3], -1)
        if step == 1:
            return pattern
        return pattern.repeat(step, axis=1).repeat(step, axis=2)[:, :height, :width]


Keying = Shuffle | Perturbation


def keying(key: Key, scheme: str, shape: Shape) -> Keying:
    """Derive the transform for images of one shape. Call the result on a batch of them."""
    if is_shuffle(scheme):
        blocks = blocks_of(scheme, shape)
        size = (2, len(blocks) if scheme == "block" else 1, blocks.shape[1])
        draws = np.frombuffer(key.stream(scheme, 8 * int(np.prod(size))), "<u8").reshape(size)
        order, ranks = draws.argsort(kind="stable")
        return Shuffle(order, ranks % 2 == 1, blocks, tuple(shape))
    weights = []
    for number, (inputs, outputs) in enumerate(layer_sizes(scheme, shape)):
        draws = np.frombuffer(key.stream(f"{scheme}/{number}", inputs * outputs), np.uint8)
        layer = (draws - draws // 3 * 3).view(np.int8) - 1  # far faster than %
        weights.append(layer.astype(np.float64 if number else np.float32).reshape(inputs, outputs))
    return Perturbation(weights, scheme == "spatial", tuple(shape))


def default_scheme(shape: Shape) -> str:
    return "block" if shape[2] == 1 else "light"


def is_shuffle(scheme: str) -> bool:
    if scheme not in ("block", "light", "additive", "spatial"):
        raise BadInput(f"scheme must be block, light, additive or spatial, not {scheme!r}.")
    return scheme in ("block", "light")


def blocks_of(scheme: str, shape: Shape) -> np.ndarray:
    """Return, for each block, the places of its values in a flattened image."""
    height, width, channels = shape
    if height % BLOCK_PX or width % BLOCK_PX:
        raise BadInput(f"The sides must be multiples of {BLOCK_PX} pixels, not {width}×{height}.")
    # A grey 2×2 block would have only 144 keys.
    side = 2 if scheme == "light" and channels > 1 else BLOCK_PX
    places = np.arange(height * width * channels).reshape(-1, side, width // side, side * channels)
    return places.swapaxes(1, 2).reshape(-1, side * side * channels)


def pattern_step(shape: Shape) -> int:
    return -(-max(shape[:2]) // PATTERN_PX)


def layer_sizes(scheme: str, shape: Shape) -> list[tuple[int, ...]]:
    height, width, channels = shape
    step = pattern_step(shape)
    cells = -(-height // step) * -(-width // step)
    outputs = cells * (2 if scheme == "spatial" else channels)
    return list(pairwise((cells * channels, HIDDEN, HIDDEN, HIDDEN, outputs)))


def _check_layout(images: np.ndarray, shape: Shape) -> None:
    if images.dtype != np.uint8 or images.shape[1:] != shape:
        wanted = ", ".join(map(str, shape))
        raise BadInput(
            f"Images must be uint8 (count, {wanted}), not {images.dtype} {images.shape}."
        )


def _added(images: np.ndarray, pattern: np.ndarray) -> np.ndarray:
    amounts = np.rint(np.linspace(-1, 1, 2 * LEVELS + 1) * ADDITIVE_BUDGET).astype(np.int16)
    return (images + amounts.take(pattern + LEVELS)).clip(0, 255).astype(np.uint8)


def _warped(images: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """Equation 2.8, for a flow of up to one pixel, down and right, in steps of 1 / LEVELS."""
    _, height, width, _ = images.shape
    planes = np.moveaxis(images, 3, 0)
    padded = np.pad(planes, ((0, 0), (0, 0), (1, 1), (1, 1)), "edge")
    down, right = (
        [np.maximum(-moves, 0), LEVELS - abs(moves), np.maximum(moves, 0)]
        for moves in np.moveaxis(flow, 3, 0).copy()[:, None]
    )
    total = np.full(planes.shape, LEVELS**2 // 2, np.int16)
    for y in range(3):
        rows = padded[:, :, y : y + height]
        total += down[y] * sum(right[x] * rows[..., x : x + width] for x in range(3))
    return np.moveaxis(total // LEVELS**2, 0, 3).astype(np.uint8, order="C")
