"""Cuts a small RGB picture out of a frame, and lays one over it.

A `view` is the 2×3 affine map from the small picture's pixels to those of the stored luma plane.
"""

from functools import cache, lru_cache

import cv2
import numpy as np

from processing.media.frame import Frame

Box = tuple[int, int, int, int]  # left, top, right, bottom
_TILE_PX = 64
_CLEAR = (0, 0, 0, 1)  # no paint, and all of the frame kept
_TO_CHROMA = np.array([[0.5, 0, -0.25], [0, 0.5, -0.25]])


def cut_out(frame: Frame, view: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Return float RGB, 0 to 255. Beyond the frame's edge, the edge is repeated."""
    inverse = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    planes = [
        cv2.warpAffine(plane, matrix, size, flags=inverse, borderMode=cv2.BORDER_REPLICATE)
        for plane, matrix in zip(frame.planes, _by_plane(view), strict=True)
    ]
    return cv2.transform(cv2.merge(planes).astype(np.float32), frame.yuv_to_rgb)


def lay_over(frame: Frame, view: np.ndarray, rgb: np.ndarray, opacity: np.ndarray) -> Box:
    """Blend float `rgb` into the frame's own planes, dithered so that fractions of a level last.

    The dither moves with each frame, or an encoder would skip a still face's small changes.
    """
    box = left, top, right, bottom = _reach(frame, view, opacity)
    if left == right or top == bottom:
        return box
    colours = cv2.split(cv2.transform(rgb, frame.rgb_to_yuv))
    layers = cv2.merge([*(colour * opacity for colour in colours), 1 - opacity])
    luma_view, chroma_view, _ = _by_plane(view - [[0, 0, left], [0, 0, top]])
    size, half = (right - left, bottom - top), ((right - left) // 2, (bottom - top) // 2)
    luma, blue, red, kept = cv2.split(cv2.warpAffine(layers, chroma_view, half, borderValue=_CLEAR))
    if np.hypot(*view[:, 0]) >= 2:  # chroma's resolution then holds all that there is
        luma, luma_kept = cv2.resize(luma, size), cv2.resize(kept, size)
    else:
        luma, *_, luma_kept = cv2.split(cv2.warpAffine(layers, luma_view, size, borderValue=_CLEAR))
    down, across = np.random.default_rng().integers(_TILE_PX, size=2)
    dither = _dither(*frame.planes[0].shape)[down:, across:]
    paints = ((luma, luma_kept, 1), (blue, kept, 2), (red, kept, 2))
    for plane, (paint, keep, step) in zip(frame.planes, paints, strict=True):
        area = plane[top // step : bottom // step, left // step : right // step]
        paint += cv2.multiply(area, keep, dtype=cv2.CV_32F)
        area[:] = cv2.add(paint, dither[: len(area), : area.shape[1]], dtype=cv2.CV_8U)
    return box


def restore(frame: Frame, source: Frame, view: np.ndarray, opacity: np.ndarray) -> None:
    """Copy back from `source`, at full detail, what lies under `opacity`."""
    for plane, original, matrix in zip(frame.planes, source.planes, _by_plane(view), strict=True):
        where = cv2.warpAffine(opacity, matrix, plane.shape[::-1]) > 0.5
        np.copyto(plane, original, where=where)


def _by_plane(view: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    chroma = _TO_CHROMA @ np.vstack([view, (0, 0, 1)])
    return view, chroma, chroma


def _reach(frame: Frame, view: np.ndarray, opacity: np.ndarray) -> Box:
    left, top, width, height = cv2.boundingRect((opacity > 0).view(np.uint8))
    across, down = [left - 1, left + width], [top - 1, top + height]
    corners = view @ [np.repeat(across, 2), down * 2, [1] * 4]
    low, high = (2 * (edge // 2).astype(int) for edge in (corners.min(1), corners.max(1) + 3))
    (left, top), (right, bottom) = (edge.clip(0, frame.size).tolist() for edge in (low, high))
    return left, top, right, bottom


@cache
def _tile() -> np.ndarray:
    ranks = np.random.default_rng().permutation(_TILE_PX**2).reshape(_TILE_PX, _TILE_PX)
    return ((ranks + 0.5) / ranks.size - 0.5).astype(np.float32) * np.float32(0.99)


@lru_cache(1)
def _dither(height: int, width: int) -> np.ndarray:
    return np.tile(_tile(), (height // _TILE_PX + 2, width // _TILE_PX + 2))
