"""A cloaked photo is the same kind of file as its original, less what gives its owner away."""

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

from tests.portraits import portrait

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
SECRET = "Secretville"


@pytest.fixture
def cloaked(cloak):
    return lambda path: cloak(path, keep_unprotected=True, steps=2).files[0].path


def telltale_exif():
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = SECRET
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = SECRET
    return exif


def rms(one, other):
    return np.sqrt(np.mean((np.asarray(one, float) - np.asarray(other, float)) ** 2))


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "heic"])
def test_the_format_size_and_profile_stay_and_the_metadata_goes(cloaked, save, suffix):
    metadata = {"exif": telltale_exif().tobytes(), "xmp": f"<x>{SECRET}</x>".encode()}
    path = save(portrait(), f"me.{suffix}", icc_profile=PROFILE, comment=SECRET, **metadata)
    assert SECRET.encode() in path.read_bytes()
    before, after = Image.open(path), Image.open(result := cloaked(path))
    assert (after.format, after.size, after.mode) == (before.format, before.size, before.mode)
    assert after.info["icc_profile"] == PROFILE
    assert SECRET.encode() not in result.read_bytes()
    assert 1 < rms(before, after) < 3


def test_a_photo_whose_name_is_not_utf8_is_cloaked(cloak, save):
    (file,) = cloak(save(portrait(), "caf\udce9.jpg"), keep_unprotected=True).files
    assert file.path.name.startswith("caf?")


def test_an_embedded_thumbnail_is_removed(cloaked, save):
    path = save(portrait(), "me.heic", thumbnails=[64])
    assert Image.open(path).info["thumbnails"]
    assert not Image.open(cloaked(path)).info["thumbnails"]


def test_a_phones_second_picture_is_removed(cloaked, save):
    path = save(portrait(), format="MPO", save_all=True, append_images=[portrait()])
    assert cloaked(path).read_bytes().count(b"\xff\xd8\xff") == 1


def test_exif_rotation_is_applied_to_the_pixels(cloaked, save):
    upright, exif = portrait().crop((0, 0, 256, 224)), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    after = Image.open(cloaked(save(upright.rotate(90, expand=True), exif=exif, quality=95)))
    assert not after.getexif()
    assert rms(after, upright) < 5


@pytest.mark.parametrize("suffix", ["png", "webp"])
def test_transparency_is_kept(cloaked, save, suffix):
    image = portrait()
    image.putalpha(Image.linear_gradient("L"))
    after = Image.open(cloaked(save(image, f"me.{suffix}", lossless=True, exact=True)))
    assert np.array_equal(after.getchannel("A"), image.getchannel("A"))
    assert np.array_equal(np.asarray(after)[200:], np.asarray(image)[200:])


@pytest.mark.parametrize(("mode", "suffix"), [("L", "jpg"), ("LA", "png"), ("RGB", "png")])
def test_grey_stays_grey(cloaked, save, mode, suffix):
    grey = portrait().convert("L").convert(mode)
    after = Image.open(cloaked(save(grey, f"me.{suffix}")))
    assert after.mode == mode
    assert np.ptp(np.asarray(after.convert("RGB")), axis=2).max() == 0
    assert rms(after.convert("L"), grey.convert("L")) > 1


def test_a_cmyk_jpeg_is_cloaked_in_the_right_direction(cloak, save):
    (file,) = cloak(save(portrait().convert("CMYK"), quality=90), strength="high").files
    assert Image.open(file.path).mode == "CMYK"


@pytest.mark.parametrize("quality", [15, 75, 100])
def test_a_jpeg_grows_by_half_at_most(cloaked, save, quality):
    path = save(portrait().crop((60, 50, 200, 190)), quality=quality, optimize=True)
    assert cloaked(path).stat().st_size <= 1.5 * path.stat().st_size


def test_a_face_cut_by_the_edge_is_cloaked(cloaked, save):
    cut = portrait().crop((92, 70, 255, 251))
    assert rms(Image.open(cloaked(save(cut, "me.png"))), cut) > 1
