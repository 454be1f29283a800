"""Opens a photo: upright, 8 bits a channel, and with nothing of its metadata but its colours."""

import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps, JpegImagePlugin

from processing import limits
from processing.errors import BadFile
from processing.tools import Source

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # limits.PHOTO_PIXELS takes the place of Pillow's own limit

SUFFIXES = {
    "JPEG": (".jpg", ".jpeg"),
    "PNG": (".png",),
    "WEBP": (".webp",),
    "HEIF": (".heic", ".heif"),
}
_QUARTER_TURNS = (5, 6, 7, 8)  # the EXIF orientations that swap width and height


@dataclass(frozen=True)
class Photo:
    image: Image.Image  # L, LA, RGB, RGBA or CMYK
    format: str  # a key of SUFFIXES
    size_bytes: int
    settings: dict[str, Any]  # for `Image.save`: the colour profile, and how it was compressed


def rgb_of(image: Image.Image) -> np.ndarray:
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def read_photo(source: Source) -> Photo:
    size_bytes = source.path.stat().st_size
    if size_bytes > limits.PHOTO_BYTES:
        raise BadFile(
            f"{source.name} is larger than the limit of {limits.PHOTO_BYTES:,} bytes "
            "(AISAFE_MAX_PHOTO_BYTES)."
        )
    _check_size(*_webp_size(source), source.name)
    try:
        with Image.open(source.path, formats=list(SUFFIXES)) as image:
            kind = "JPEG" if image.format == "MPO" else str(image.format)
            _check(image, kind, source.name)
            settings = _settings(image, kind, source)
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
            return Photo(_plain(image), kind, size_bytes, settings)
    except Image.UnidentifiedImageError as error:
        raise BadFile(f"{source.name} is not a JPEG, PNG, WebP or HEIC photo.") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error) as error:
        raise BadFile(f"{source.name} is damaged or cut short. Export it again.") from error


def _webp_size(source: Source) -> tuple[int, int]:
    """Pillow sets aside a WebP's whole canvas before it tells the size. Other files give 0."""
    with source.path.open("rb") as file:
        head = file.read(30)

    def number(start: int, end: int) -> int:
        return int.from_bytes(head[start:end], "little")

    return {
        b"WEBPVP8X": (number(24, 27) + 1, number(27, 30) + 1),
        b"WEBPVP8L": ((number(21, 25) & 0x3FFF) + 1, (number(21, 25) >> 14 & 0x3FFF) + 1),
        b"WEBPVP8 ": (number(26, 28) & 0x3FFF, number(28, 30) & 0x3FFF),
    }.get(head[8:16], (0, 0))


def _check_size(width: int, height: int, name: str) -> None:
    if width * height > limits.PHOTO_PIXELS:
        raise BadFile(
            f"{name} is {width}×{height}, over the limit of "
            f"{limits.PHOTO_PIXELS / 1e6:g} megapixels (AISAFE_MAX_PHOTO_PIXELS). Shrink it."
        )


def _check(image: Image.Image, kind: str, name: str) -> None:
    _check_size(*image.size, name)
    if kind in ("PNG", "WEBP") and getattr(image, "is_animated", False):
        raise BadFile(f"{name} is an animation. Export one frame as a still photo.")


def _settings(image: Image.Image, kind: str, source: Source) -> dict[str, Any]:
    kept = ("icc_profile", "nclx_profile", "progressive")
    settings = {key: image.info[key] for key in kept if image.info.get(key)}
    if isinstance(image, JpegImagePlugin.JpegImageFile):
        tables = np.array([image.quantization[key] for key in sorted(image.quantization)])
        if image.getexif().get(ExifTags.Base.Orientation) in _QUARTER_TURNS:
            tables = tables.reshape(-1, 8, 8).transpose(0, 2, 1).reshape(-1, 64)
        settings |= {"qtables": tables.tolist(), "subsampling": JpegImagePlugin.get_sampling(image)}
    elif kind == "WEBP":
        settings["lossless"] = _is_lossless_webp(source.path.read_bytes())
    return settings


def _is_lossless_webp(content: bytes) -> bool:
    at = 12
    while (chunk := content[at : at + 4]) not in (b"VP8L", b"VP8 ", b""):
        length = int.from_bytes(content[at + 4 : at + 8], "little")
        at += 8 + length + length % 2
    return chunk == b"VP8L"


def _plain(image: Image.Image) -> Image.Image:
    """Copy the pixels alone, since Pillow's writers pass on what they find in `info`."""
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    mode = "L" if image.mode in ("1", "L", "LA") else "CMYK" if image.mode == "CMYK" else "RGB"
    plain = image.convert(mode + "A" * image.has_transparency_data)
    plain.info = {}
    return plain
