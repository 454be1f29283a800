"""Reads images and labels from an .npz, in the layouts that people save them in."""

import numpy as np

from processing import limits
from processing.errors import BadInput
from processing.media import collection
from processing.tools import Source

NAMES = ("x_train", "y_train", "x_test", "y_test")


def is_npz(source: Source, files: collection.Collection) -> bool:
    """Say whether it is one, and refuse one that would not fit in memory."""
    if source.path.is_dir() or {item.path.suffix for item in files.members} != {".npy"}:
        return False
    check_room(sum(item.size_bytes for item in files.members), source.name)
    return True


def check_room(size_bytes: int, name: str) -> None:
    if size_bytes > limits.LOCK_IMAGE_BYTES:
        raise BadInput(
            f"{name} needs {size_bytes / limits.GIB:.3g} GiB of memory, over the limit of "
            f"{limits.LOCK_IMAGE_BYTES / limits.GIB:.3g} GiB (AISAFE_MAX_LOCK_IMAGE_BYTES). "
            "Use fewer images, or a smaller size."
        )


def read(source: Source) -> dict[str, np.ndarray]:
    try:
        with np.load(source.path, allow_pickle=False) as file:
            return {name: np.asarray(file[name]) for name in NAMES if name in file}
    except (ValueError, MemoryError, *collection.UNREADABLE):
        raise BadInput(
            f"{source.name} is damaged, or holds Python objects, which are never loaded. "
            "Save it again with plain arrays."
        ) from None


def images_in(stored: dict[str, np.ndarray], name: str) -> dict[str, np.ndarray]:
    """Return x_train and x_test, where present, as uint8 with the channels last."""
    parts = {part: _laid_out(x, f"{part} in {name}") for part, x in stored.items() if "x_" in part}
    if not parts:
        raise BadInput(f"{name} must hold the arrays {', '.join(NAMES)}.")
    low = np.min([float(images.min()) for images in parts.values()])
    high = np.max([float(images.max()) for images in parts.values()])
    if not 0 <= low <= high <= 255:
        raise BadInput(
            f"The pixels in {name} run from {low:g} to {high:g}. "
            "They must run from 0 to 255, or from 0 to 1."
        )
    if high > 1 and all(images.dtype == np.uint8 for images in parts.values()):
        return parts
    scale = np.float32(255 if high <= 1 else 1)
    return {part: np.rint(images * scale).astype(np.uint8) for part, images in parts.items()}


def labels_in(stored: dict[str, np.ndarray], part: str, count: int, name: str) -> np.ndarray:
    """Return a whole number or a text for each of `count` images."""
    if (labels := stored.get(part)) is None:
        raise BadInput(f"{name} has no {part}. It must hold the arrays {', '.join(NAMES)}.")
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    elif labels.ndim == 2 and labels.dtype.kind in "biuf" and (labels.sum(axis=1) == 1).all():
        labels = labels.argmax(axis=1)
    if labels.shape != (count,):
        raise BadInput(f"{part} in {name} must have one label for each of {count:,} images.")
    if labels.dtype.kind in "SU":
        return np.char.decode(labels, errors="replace") if labels.dtype.kind == "S" else labels
    whole = labels.dtype.kind == "f" and np.isfinite(labels).all() and not (labels % 1).any()
    if not (whole or labels.dtype.kind in "biu"):
        raise BadInput(f"{part} in {name} must hold whole numbers or names.")
    return labels.astype(np.int64)


def _laid_out(images: np.ndarray, what: str) -> np.ndarray:
    given = images.shape
    if images.ndim == 3:
        images = images[..., None]
    elif images.ndim == 4 and given[3] not in (1, 3):
        images = images.transpose(0, 2, 3, 1)
    if images.ndim != 4 or images.shape[3] not in (1, 3) or not images.size:
        raise BadInput(
            f"{what} has the shape {given}. It must be (count, height, width), "
            "with 1 or 3 channels before or after the sides if there are any."
        )
    if images.dtype.kind not in "biuf":
        raise BadInput(f"{what} must hold numbers.")
    return np.ascontiguousarray(images)
