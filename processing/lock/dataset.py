"""Reads labelled images, and holds some back for testing unless the data has its own test part."""

import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from processing import limits
from processing.errors import BadInput
from processing.lock import arrays
from processing.lock.examples import Examples, ranks_in_class
from processing.lock.keying import Shape
from processing.lock.pictures import (
    Picture,
    Skipped,
    allowed_shape,
    among,
    fitted,
    image_of,
    loaded,
    natural_shape,
)
from processing.media import collection
from processing.tools import Progress, Source

# A word in a folder's name that makes it a part of the data. `val` serves if there is no `test`.
PARTS = {"train": "train(ing)?", "test": "test(ing)?", "val": "val(id|idation)?"}
HELD_BACK = 5  # one image in this many
LAYOUT = "Give a folder or ZIP with a folder of images for each class, or an .npz."

Part = tuple[np.ndarray, np.ndarray]  # images, and their classes' names or numbers


@dataclass(frozen=True)
class Dataset:
    train: Examples
    test: Examples
    classes: tuple[str, ...]
    skipped: Skipped

    @property
    def test_digest(self) -> str:
        return hashlib.sha256(np.ascontiguousarray(self.test.images).data).hexdigest()[:16]

    def numbered_as(self, classes: tuple[str, ...]) -> Self:
        """Number the same classes in another order: names sort 10 before 2, and numbers do not."""
        numbers = np.array([classes.index(name) for name in self.classes])
        train, test = (Examples(x.images, numbers[x.labels]) for x in (self.train, self.test))
        return type(self)(train, test, classes, self.skipped)


def read_dataset(
    source: Source, progress: Progress, size_px: int | None = None, shape: Shape | None = None
) -> Dataset:
    """Read at `shape` if it is given, and otherwise choose one, whose longer side is `size_px`."""
    progress(0.0, "Reading the images")
    if not collection.is_collection(source):
        raise BadInput(f"{source.name} is not a set of images. {LAYOUT}")
    skipped = Skipped()
    with collection.opened(source) as files:
        if (stored := arrays.in_npz(source, files)) is not None:
            parts = _from_npz(source, stored, size_px, shape)
        else:
            groups = _by_folder(among(files, source.name, skipped), source.name, skipped)
            used = [picture for group in groups for picture, _ in group]
            shape = shape or natural_shape(used, size_px)
            arrays.check_room(len(used) * int(np.prod(shape)), source.name)
            parts = [_decoded(group, shape, skipped) for group in groups]
    return _labelled(parts, source.name, skipped)


def _from_npz(
    source: Source, stored: dict[str, np.ndarray], size_px: int | None, shape: Shape | None
) -> list[Part]:
    found = arrays.images_in(stored, source.name)
    if "x_train" not in found:
        raise BadInput(f"{source.name} has no x_train.")
    shape = shape or allowed_shape(found["x_train"].shape[1:], size_px)
    arrays.check_room(sum(map(len, found.values())) * int(np.prod(shape)), source.name)
    parts = []
    for part, images in found.items():
        labels = arrays.labels_in(stored, part.replace("x_", "y_"), len(images), source.name)
        if images.shape[1:] != shape:
            images = np.stack([fitted(image_of(pixels), shape) for pixels in images])
        parts.append((images, labels))
    return parts


def _by_folder(
    pictures: Sequence[Picture], name: str, skipped: Skipped
) -> list[list[tuple[Picture, str]]]:
    """Pair each picture with its class: those to train on, and then any to test on."""
    folders = [picture.path.parts[:-1] for picture in pictures]
    if not any(folders):
        raise BadInput(f"{name} has images, but no folders to say their classes. {LAYOUT}")
    wrapping = len(os.path.commonprefix([parts for parts in folders if parts]))  # noqa: RUF071
    wrapping = min(wrapping, max(map(len, folders)) - 1)
    inner = [(picture, parts[wrapping:]) for picture, parts in zip(pictures, folders, strict=True)]
    roles = {top: _role(top) for top in {parts[0] for _, parts in inner if parts}}
    splits = {roles[parts[0]] for _, parts in inner if parts[1:]}
    if "train" in splits and {"test", "val"} & set(roles.values()):
        chosen = ["train", *[split for split in ("test", "val") if split in splits][:1]]
        groups = [
            [(item, parts[1]) for item, parts in inner if parts[1:] and roles[parts[0]] == split]
            for split in chosen
        ]
    else:
        _check_unambiguous({parts[:2] for _, parts in inner if parts}, name)
        groups = [[(picture, parts[0]) for picture, parts in inner if parts]]
    skipped.stray += len(pictures) - sum(map(len, groups))
    _check_classes(sorted({label for _, label in groups[0]}), name)
    return groups


def _role(folder: str) -> str:
    words = re.findall("[a-z]+", folder.lower())
    found = (role for role, names in PARTS.items() for word in words if re.fullmatch(names, word))
    return next(found, "")


def _check_unambiguous(folders: set[tuple[str, ...]], name: str) -> None:
    tops, below = {parts[0] for parts in folders}, {parts[1:] for parts in folders}
    if len(tops) > 1 and len(below) > 1 and all(below) and len(folders) == len(tops) * len(below):
        raise BadInput(
            f"Each folder in {name}, such as {min(tops)!r}, has the same subfolders, so either "
            "could be the classes. Name the parts train and test, or keep one level of folders."
        )


def _decoded(group: Sequence[tuple[Picture, str]], shape: Shape, skipped: Skipped) -> Part:
    images, labels = np.empty((len(group), *shape), np.uint8), list[str]()
    for number, image in loaded([picture for picture, _ in group], skipped):
        images[len(labels)] = fitted(image, shape)
        labels.append(group[number][1])
    return images[: len(labels)], np.array(labels)


def _check_classes(classes: Sequence[str], name: str) -> None:
    if len(classes) < 2:
        raise BadInput(
            f"{name} has only one class, {classes[0]!r}. A classifier needs two or more."
        )
    if len(classes) > limits.LOCK_CLASSES:
        raise BadInput(
            f"{name} has {len(classes):,} classes, over the limit of {limits.LOCK_CLASSES:,} "
            "(AISAFE_MAX_LOCK_CLASSES)."
        )


def _labelled(parts: list[Part], name: str, skipped: Skipped) -> Dataset:
    classes = tuple(map(str, np.unique(parts[0][1])))
    _check_classes(classes, name)
    numbers = {label: number for number, label in enumerate(classes)}
    try:
        sets = [Examples(x, np.array([numbers[str(label)] for label in y])) for x, y in parts]
    except KeyError as error:
        raise BadInput(f"The class {error} in {name} has no images to train on.") from None
    if len(sets) == 1:
        sets = _held_back(sets[0], classes)
    return Dataset(sets[0], sets[1], classes, skipped)


def _held_back(examples: Examples, classes: Sequence[str]) -> list[Examples]:
    """Split alike every time, so that an attack is scored on images that training never saw."""
    counts = np.bincount(examples.labels)
    if counts.min() < 2:
        raise BadInput(
            f"The class {classes[int(counts.argmin())]!r} has one usable image. "
            "Each needs at least two, and hundreds are better."
        )
    firsts: dict[bytes, int] = {}  # copies of an image all go where the first one does
    digests = (hashlib.sha256(image.tobytes()).digest() for image in examples.images)
    first = np.array([firsts.setdefault(digest, number) for number, digest in enumerate(digests)])
    distinct = np.unique(first)
    held = distinct[ranks_in_class(examples.labels[distinct]) % HELD_BACK == 1]
    if not len(held):
        raise BadInput("The images in each class are all the same, so none can be held out.")
    tested = np.isin(first, held)
    return [examples[~tested], examples[tested]]
