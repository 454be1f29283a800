"""Finds the pictures in files, folders, ZIPs and .npz files, and brings them to one shape."""

import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np
from PIL import Image, ImageOps

from processing import limits
from processing.errors import BadInput
from processing.lock import arrays
from processing.lock.keying import BLOCK_PX, Shape
from processing.lock.options import LARGEST_PX, SHRUNK_PX, SMALLEST_PX, SUFFIXES
from processing.media import collection, photo
from processing.tools import Report, Source
from processing.wording import counted

FORMATS = (*photo.SUFFIXES, "BMP", "GIF", "PPM", "TIFF")
UNREADABLE = (OSError, ValueError, SyntaxError, struct.error, *collection.UNREADABLE)
SURVEYED = 200  # pictures that are opened to choose a size
NAMED = 10  # broken pictures that a report lists


@dataclass(frozen=True)
class Picture:
    path: PurePosixPath  # relative, and never climbing
    load: Callable[[], Image.Image | None]  # L or RGB; None if it is broken


@dataclass
class Skipped:
    stray: int = 0
    broken: list[str] = field(default_factory=list)

    def report(self) -> Report:
        return {"stray": self.stray, "broken": len(self.broken), "names": self.broken[:NAMED]}

    def sentence(self) -> str:
        counts = ((len(self.broken), "broken image"), (self.stray, "stray file"))
        parts = [counted(count, noun) for count, noun in counts if count]
        return f" Skipped {' and '.join(parts)}." if parts else ""


@contextmanager
def found_in(sources: Sequence[Source], skipped: Skipped) -> Iterator[list[Picture]]:
    pictures: list[Picture] = []
    with ExitStack() as stack:
        for source in sources:
            name = PurePosixPath(PurePosixPath(source.name).name.lstrip("."))
            if not collection.is_collection(source):
                opener = collection.Member.of_file(source.path, Path(name)).open
                pictures.append(Picture(name, partial(_decoded, opener)))
                continue
            files = stack.enter_context(collection.opened(source))
            top = PurePosixPath(name.stem if len(sources) > 1 else "")
            if (stored := arrays.in_npz(source, files)) is not None:
                for part, images in arrays.images_in(stored, source.name).items():
                    for number, pixels in enumerate(images):
                        pictures.append(
                            Picture(top / part / str(number), partial(image_of, pixels))
                        )
                continue
            pictures += [
                replace(each, path=top / each.path) for each in among(files, source.name, skipped)
            ]
        yield pictures


def among(files: collection.Collection, name: str, skipped: Skipped) -> list[Picture]:
    members = [item for item in files.members if item.path.suffix.lower() in SUFFIXES]
    skipped.stray += files.clutter + len(files.members) - len(members)
    if not members:
        raise BadInput(f"{name} holds no images.")
    return [Picture(item.path, partial(_decoded, item.open)) for item in members]


def loaded(pictures: Sequence[Picture], skipped: Skipped) -> Iterator[tuple[int, Image.Image]]:
    """Give each picture that can be read, with its place in the list."""
    earlier = len(skipped.broken)
    for number, picture in enumerate(pictures):
        if (image := picture.load()) is None:
            skipped.broken.append(str(picture.path))
        else:
            yield number, image
    if len(skipped.broken) - earlier == len(pictures):
        others = ", nor can any other" if len(pictures) > 1 else ""
        raise BadInput(
            f"{pictures[0].path} cannot be read{others}. It is damaged, is not an image of 8 or "
            f"16 bits, or has over {limits.PHOTO_PIXELS / 1e6:g} megapixels."
        )


def natural_shape(pictures: Sequence[Picture], size_px: int | None) -> Shape:
    """Choose the shape that most of the pictures have. It is grey only if they all are."""
    sizes, channels = [], 1
    for _, image in loaded(pictures[:: -(-len(pictures) // SURVEYED)], Skipped()):
        sizes.append((image.height, image.width))
        if image.mode == "RGB" and np.ptp(np.asarray(image.resize((32, 32))), axis=2).any():
            channels = 3
    return allowed_shape((*np.median(sizes, axis=0), channels), size_px)


def allowed_shape(shape: Shape, size_px: int | None) -> Shape:
    longer = max(shape[:2])
    scale = (size_px or (longer if longer <= LARGEST_PX else SHRUNK_PX)) / longer
    sides = (max(SMALLEST_PX, round(side * scale / BLOCK_PX) * BLOCK_PX) for side in shape[:2])
    return (*sides, shape[2])


def fitted(image: Image.Image, shape: Shape) -> np.ndarray:
    converted = image.convert("L" if shape[2] == 1 else "RGB")
    resized = converted.resize((shape[1], shape[0]), Image.Resampling.BILINEAR, reducing_gap=3)
    return np.asarray(resized).reshape(shape)


def image_of(pixels: np.ndarray) -> Image.Image:
    return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)


def _decoded(opener: Callable[[], IO[bytes]]) -> Image.Image | None:
    try:
        with opener() as file, Image.open(file, formats=FORMATS) as opened:
            if opened.width * opened.height > limits.PHOTO_PIXELS:
                return None
            if opened.format == "TIFF" and opened.mode in ("F", "I"):  # nothing says their range
                return None
            opened.draft(None, (2 * LARGEST_PX, 2 * LARGEST_PX))  # a JPEG decodes faster when small
            image = ImageOps.exif_transpose(opened)
    except UNREADABLE:
        return None
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert(mode)
