import io

import numpy as np
import pytest
from PIL import Image

from processing import limits
from processing.errors import BadInput
from processing.media.photo import read_photo
from processing.tools import Source
from tests.portraits import portrait


@pytest.fixture
def read(tmp_path):
    def from_bytes(content):
        (path := tmp_path / "upload").write_bytes(content)
        return read_photo(Source(path, "me.jpg"))

    return from_bytes


def encoded(image, kind, **settings):
    image.save(content := io.BytesIO(), kind, **settings)
    return content.getvalue()


def test_the_content_decides_the_format(read):
    assert read(encoded(portrait(), "PNG")).format == "PNG"


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF"])
def test_a_file_cut_short_is_refused_by_name(read, kind):
    content = encoded(portrait(), kind)
    with pytest.raises(BadInput, match=r"me\.jpg is (damaged|not a JPEG)"):
        read(content[: len(content) // 2])


@pytest.mark.parametrize("content", [b"", b"text", encoded(Image.new("L", (8, 8)), "GIF")])
def test_other_files_are_refused(read, content):
    with pytest.raises(BadInput, match="not a JPEG, PNG, WebP or HEIC"):
        read(content)


def test_an_animation_is_refused_rather_than_cut_to_one_frame(read):
    frames = {"save_all": True, "append_images": [portrait().rotate(90)]}
    with pytest.raises(BadInput, match="animation"):
        read(encoded(portrait(), "WEBP", **frames))


def test_too_many_pixels_are_refused_from_the_header_alone(read, monkeypatch):
    monkeypatch.setattr(limits, "PHOTO_PIXELS", 256 * 256 - 1)
    with pytest.raises(BadInput, match="AISAFE_MAX_PHOTO_PIXELS"):
        read(encoded(portrait(), "PNG")[:200])


def test_sixteen_bit_grey_is_scaled_and_not_clipped(read):
    deep = Image.fromarray(np.full((8, 8), 0x8080, np.uint16))
    assert read(encoded(deep, "PNG")).image.getpixel((0, 0)) == 128


def test_a_palettes_transparency_becomes_alpha(read):
    image = read(encoded(Image.new("P", (8, 8), 0), "PNG", transparency=0)).image
    assert (image.mode, image.getpixel((0, 0))[3]) == ("RGBA", 0)
