"""Writes a photo back in the format that it came in."""

import io
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from processing.media.photo import Photo

JPEG_GROWTH = 1.5  # a JPEG may grow to this many times its bytes
FINE_STEP = 3  # quantising in steps no larger than this already keeps a faint edit
# Half the original's steps keeps its coefficients, and has room for an edit between them.
JPEG_STEP_FACTORS = (0.5, 1, 1.5, 2, 4, 16)
_SETTINGS: dict[str, dict[str, Any]] = {
    "JPEG": {"optimize": True},
    "PNG": {"compress_level": 3},
    "WEBP": {"quality": 95, "exact": True, "method": 2},
    "HEIF": {"quality": 70, "enc_params": {"preset": "ultrafast"}},
}


@dataclass(frozen=True)
class PhotoEncoding:
    format: str
    settings: dict[str, Any]
    max_bytes: float = float("inf")

    def encode(self, image: Image.Image) -> bytes:
        content = io.BytesIO()
        image.save(content, self.format, **self.settings)
        return content.getvalue()

    def round_trip(self, image: Image.Image) -> Image.Image:
        """Return the picture as it would be read back."""
        if self.format == "PNG" or self.settings.get("lossless"):
            return image
        return Image.open(io.BytesIO(self.encode(image)))


def encodings(photo: Photo) -> list[PhotoEncoding]:
    """Ways to save the photo, the most faithful first. Use the first that fits its `max_bytes`."""
    settings = _SETTINGS[photo.format] | photo.settings
    if photo.format != "JPEG":
        return [PhotoEncoding(photo.format, settings)]
    steps, max_bytes = np.array(settings["qtables"]), JPEG_GROWTH * photo.size_bytes
    tables = (np.ceil(steps * k).clip(steps.clip(1, FINE_STEP), 255) for k in JPEG_STEP_FACTORS)
    return [
        PhotoEncoding("JPEG", settings | {"qtables": table.astype(int).tolist()}, max_bytes)
        for table in tables
    ]


def after_jpeg(rgb: np.ndarray, quality: int) -> np.ndarray:
    """Return the pixels that a site would keep on saving at this quality."""
    return np.asarray(PhotoEncoding("JPEG", {"quality": quality}).round_trip(Image.fromarray(rgb)))
