"""Reads images and labels from an .npz, in the layouts that people save them in."""

import math
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy

from processing import limits
from processing.errors import BadInput
from processing.media import collection
from processing.tools import Source

NAMES = ("x_train", "y_train", "x_test", "y_test")


def in_npz(source: Source, files: collection.Collection) -> dict[str, np.ndarray] | None:
    """Return the arrays that have one of NAMES, or None if this is not an .npz."""
    if source.path.is_dir() or {item.path.suffix for item in files.members} != {".npy"}:
        return None
    members = {item.path.stem: item for item in files.members if item.path.stem in NAMES}
    check_room(sum(item.size_bytes for item in members.values()), source.name)
    try:
        return {name: _array(item, source.name) for name, item in members.items()}
    except (ValueError, SyntaxError, TokenError, *collection.UNREADABLE):
        raise BadInput(
            f"{source.name} is damaged, or holds Python objects, which are never loaded. "
            "Save it again with plain arrays."
        ) from None


def check_room(size_bytes: int, name: str) -> None:
    if size_bytes > limits.LOCK_IMAGE_BYTES:
        raise BadInput(
            f"{name} needs {size_bytes / limits.GIB:.3g} GiB of memory, over the limit of "
            f"{limits.LOCK_IMAGE_BYTES / limits.GIB:.3g} GiB (AISAFE_MAX_LOCK_IMAGE_BYTES). "
            "Use fewer images, or a smaller size."
        )


def _array(member: collection.Member, name: str) -> np.ndarray:
    with member.open() as file:
        if npy.read_magic(file) != (1, 0):  # later versions are for records of very many fields
            raise ValueError("not a plain array")
        shape, _, dtype = npy.read_array_header_1_0(file)
    if math.prod(shape) * dtype.itemsize > member.size_bytes:
        raise ValueError("the header claims more than there is")
    if shape and shape[0] > limits.LOCK_NPZ_IMAGES:
        raise BadInput(
            f"{name} holds more than the limit of {limits.LOCK_NPZ_IMAGES:,} images "
            "(AISAFE_MAX_LOCK_NPZ_IMAGES)."
        )
    with member.open() as file:
        return npy.read_array(file, allow_pickle=False)


def images_in(stored: dict[str, np.ndarray], name: str) -> dict[str, np.ndarray]:
    """Return x_train and x_test, where present, as uint8 with the channels last."""
    parts = {x: _laid_out(stored[x], f"{x} in {name}") for x in NAMES[::2] if x in stored}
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
