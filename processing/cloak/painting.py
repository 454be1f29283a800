"""Lays cloaks on a photo, each as strong as its budget allows once the file is saved."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from processing.cloak import canvas
from processing.faces.alignment import AlignedFace
from processing.faces.detection import Face
from processing.media.photo import Photo, rgb_of
from processing.media.photo_encoding import PhotoEncoding, encodings

BLOCK_PX = 16  # a patch that starts on JPEG's grid is compressed as it is within the photo
TRIALS = 5
NEAR_ENOUGH = 0.97  # of the squared error that is allowed: 0.13 dB
WEAKEST = 0.7  # where compression alone would spend the budget, the cloak still gets this share

Bounds = tuple[int, int, int, int]  # left, top, right, bottom


def paint(photo: Photo, cloaks: Sequence[tuple[AlignedFace, np.ndarray]], psnr_db: float) -> bytes:
    """Return the file of the cloaked photo. Each change is given on its face's canvas."""
    for encoding in encodings(photo):
        image = photo.image.copy()
        for face, change in cloaks:
            _paint_face(image, face, change, encoding, psnr_db)
        if len(content := encoding.encode(image)) <= encoding.max_bytes:
            break
    return content


def bounds_of(box: Face, size: tuple[int, int]) -> Bounds:
    """The face's box, less what lies outside the picture."""
    left, top = (round(centre - box.size / 2) for centre in (box.x, box.y))
    right, bottom = (round(centre + box.size / 2) for centre in (box.x, box.y))
    left, top = min(max(left, 0), size[0] - 1), min(max(top, 0), size[1] - 1)
    return left, top, max(min(right, size[0]), left + 1), max(min(bottom, size[1]), top + 1)


def within(bounds: Bounds, left: int = 0, top: int = 0) -> tuple[slice, slice]:
    return slice(bounds[1] - top, bounds[3] - top), slice(bounds[0] - left, bounds[2] - left)


def squared_error(before: np.ndarray, after: np.ndarray) -> float:
    return cv2.norm(before, after, cv2.NORM_L2SQR) / before.size


def _paint_face(
    image: Image.Image,
    face: AlignedFace,
    change: np.ndarray,
    encoding: PhotoEncoding,
    psnr_db: float,
) -> None:
    matrix = face.pose.matrix(canvas.FRAMING, canvas.SIDE_PX)
    box = bounds_of(face.box, image.size)
    left, top, right, bottom = _extent(change, matrix, box, image.size)
    patch = image.crop((left, top, right, bottom))
    matrix[:, 2] -= (left, top)
    layer = _in_mode(_enlarged(change, matrix, patch.size), image.mode)
    pixels, inside = np.asarray(patch), within(box, left, top)
    before, allowed = rgb_of(patch)[inside], canvas.rms_at(psnr_db) ** 2

    def painted(gain: float) -> Image.Image:
        mixed = cv2.addWeighted(pixels, 1, layer, gain, 0, dtype=cv2.CV_8U)
        return Image.frombytes(image.mode, patch.size, mixed.tobytes())

    unsaved = max(squared_error(before, rgb_of(painted(1))[inside]), 0.1 * allowed)
    full = gain = (allowed / unsaved) ** 0.5
    best = WEAKEST * full
    for _ in range(TRIALS):
        error = squared_error(before, rgb_of(encoding.round_trip(painted(gain)))[inside])
        if error <= allowed:
            best = max(best, gain)
            if error >= NEAR_ENOUGH * allowed:
                break
        wanted = gain**2 + ((1 + NEAR_ENOUGH) / 2 * allowed - error) / unsaved
        gain = min(max(wanted, best**2) ** 0.5, 2 * full)
    image.paste(painted(best), (left, top))


def _extent(change: np.ndarray, matrix: np.ndarray, box: Bounds, size: tuple[int, int]) -> Bounds:
    """The blocks that hold the face's box and all of its cloak."""
    rows, columns = np.nonzero(np.abs(change).max(axis=2) > 0.05)
    reached = matrix @ np.stack([columns, rows, np.ones_like(rows)])
    points = np.column_stack([reached, box[:2], box[2:]]) / BLOCK_PX
    corners = np.array([np.floor(points.min(axis=1)), np.ceil(points.max(axis=1))]) * BLOCK_PX
    left, top, right, bottom = corners.clip(0, size).astype(int).flatten().tolist()
    return left, top, right, bottom


def _enlarged(change: np.ndarray, matrix: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Two steps give a large face the smoothness of a cubic warp at the cost of a linear one."""
    finer = cv2.resize(change, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC)
    from_finer = matrix @ np.array([[0.25, 0, -0.375], [0, 0.25, -0.375], [0, 0, 1]])
    return cv2.warpAffine(finer, from_finer, size, flags=cv2.INTER_LINEAR)


def _in_mode(layer: np.ndarray, mode: str) -> np.ndarray:
    """Give an RGB change the photo's channels. Transparency and black ink stay as they are."""
    if mode == "RGB":
        return layer
    colours = layer.mean(axis=2, keepdims=True) if mode.startswith("L") else layer
    colours = np.pad(colours, ((0, 0), (0, 0), (0, len(mode) - colours.shape[2])))
    return -colours if mode == "CMYK" else colours
