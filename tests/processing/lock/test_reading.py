import io
import zipfile

import numpy as np
import pytest
from PIL import Image

from processing import limits
from processing.errors import BadInput
from processing.lock.dataset import read_dataset
from processing.tools import Source, no_progress
from tests.processing.lock.running import noise, picture


def png(size=(28, 28), mode="L", colour=90, mark=0):
    image = Image.new(mode, size, colour)
    dot = 1 + size[0] // 50  # tells the images apart, even once they are shrunk
    image.paste(Image.new("L", (dot, dot)).convert(mode), (dot * (mark + 1), dot))
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def classes(*folders, each=5, **look):
    names = [f"{folder}/{number}.png" for folder in folders for number in range(each)]
    return {name: png(**look, mark=mark) for mark, name in enumerate(names)}


@pytest.fixture
def read(tmp_path):
    def read(files=None, size=None, **arrays):
        path = tmp_path / "data.npz"
        if arrays:
            np.savez(path, **arrays)
        else:
            with zipfile.ZipFile(path := tmp_path / "data.zip", "w") as archive:
                for name, content in files.items():
                    archive.writestr(name, content)
        return read_dataset(Source(path, path.name), no_progress, size)

    return read


def test_a_class_whose_folder_is_a_link_is_read_once(tmp_path):
    for folder in ("data/circle", "data/cross", "elsewhere/square"):
        (tmp_path / folder).mkdir(parents=True)
        for seed in range(2):
            picture(folder.partition("/")[2], seed).save(tmp_path / folder / f"{seed}.png")
    (tmp_path / "data/square").symlink_to(tmp_path / "elsewhere/square")
    (tmp_path / "data/circle/loop").symlink_to(tmp_path / "data")
    data = read_dataset(Source(tmp_path / "data", "data"), no_progress)
    assert (data.classes, len(data.train) + len(data.test)) == (("circle", "cross", "square"), 6)


def test_broken_and_stray_files_are_counted_and_the_rest_is_used(read):
    strays = ("__MACOSX/pets/cat/._0.png", "pets/.DS_Store", "pets/notes.txt", "pets/cover.png")
    broken = {"pets/cat/cut.png": png()[:50], "pets/dog/text.jpg": b"not a picture"}
    data = read(classes("pets/cat", "pets/dog") | broken | dict.fromkeys(strays, png()))
    assert (data.classes, len(data.train), len(data.test)) == (("cat", "dog"), 8, 2)
    assert data.skipped.report() == {"stray": 4, "broken": 2, "names": list(broken)}
    assert data.skipped.sentence() == " Skipped 2 broken images and 4 stray files."


def test_a_folders_own_test_part_is_respected(tmp_path):
    files = classes("Training/a", "Training/b", "extras/c") | classes("my_test/b", each=2, colour=7)
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    data = read_dataset(Source(tmp_path, "data"), no_progress)
    assert (data.classes, data.test.labels.tolist()) == (("a", "b"), [1, 1])
    assert (data.test.images[:, 0] == 7).all() and (data.train.images[:, 0] == 90).all()
    assert data.skipped.stray == 5


@pytest.mark.parametrize(
    ("look", "size", "shape"),
    [
        ({"size": (30, 45)}, None, (44, 32, 1)),
        ({"size": (8, 8)}, None, (28, 28, 1)),
        ({"mode": "RGB", "colour": (9, 9, 9)}, None, (28, 28, 1)),
        ({"mode": "RGBA", "colour": (200, 9, 9, 255), "size": (224, 224)}, None, (224, 224, 3)),
        ({"mode": "RGB", "colour": "red", "size": (640, 480)}, None, (72, 96, 3)),
        ({"size": (640, 480)}, 64, (48, 64, 1)),
    ],
)
def test_the_shape_follows_the_images(read, look, size, shape):
    assert read(classes("a", "b", each=2, **look), size).train.shape == shape


def test_a_copy_of_a_training_image_is_never_tested_on(read):
    files = classes("a", "b")
    data = read(files | {name.replace(".", " copy."): content for name, content in files.items()})
    assert len(data.test) == 4
    assert not {x.tobytes() for x in data.test.images} & {x.tobytes() for x in data.train.images}


def test_deep_and_transparent_images_look_as_they_do_on_a_page(read):
    data = read(classes("a", mode="I;16", colour=0x8000) | classes("b", mode="LA", colour=(0, 0)))
    assert data.test.images[:, 0, 0, 0].tolist() == [128, 255]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (classes("pets/cat"), "only one class, 'cat'"),
        (classes("cat") | {"dog/0.png": b"broken"}, "only one class, 'cat'"),
        (classes("cat") | classes("dog", each=1), "'dog' has one usable image"),
        (classes("cat", "../dog"), "climbs out"),
        ({"0.png": png(), "1.png": png()}, "no folders"),
        (classes("2023/a", "2023/b", "2024/a", "2024/b"), "either could be the classes"),
        ({"notes.txt": b""}, "holds no images"),
        ({"a/0.png": b"", "b/0.png": b""}, "cannot be read"),
        (classes("train/a", "train/b", "test/c"), "'c' in data.zip has no images to train on"),
    ],
)
def test_an_unusable_archive_is_refused(read, files, cause):
    with pytest.raises(BadInput, match=cause):
        read(files)


@pytest.mark.parametrize("limit", ["LOCK_CLASSES", "LOCK_IMAGE_BYTES", "ARCHIVE_FILES"])
def test_too_much_inside_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(BadInput, match="limit of"):
        read(classes("a", "b", "c"))


IMAGES, LABELS = noise(10, 32, 28, 3), np.arange(10) % 2


@pytest.mark.parametrize(
    ("images", "labels", "names"),
    [
        (IMAGES, LABELS[:, None], ("0", "1")),
        (IMAGES / 255, np.eye(2)[LABELS], ("0", "1")),
        (IMAGES.transpose(0, 3, 1, 2).astype(np.float32), LABELS * 8.0 + 2, ("2", "10")),
        (IMAGES, np.array(["cat", "dog"])[LABELS], ("cat", "dog")),
    ],
)
def test_an_npz_is_read_in_each_usual_layout(read, images, labels, names):
    data = read(x_test=images[:3], y_test=labels[:3], x_train=images, y_train=labels)
    assert np.array_equal(data.train.images, IMAGES) and len(data.test) == 3
    assert (data.classes, data.train.labels.tolist()) == (names, LABELS.tolist())


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"pictures": IMAGES}, "must hold the arrays x_train"),
        ({"x_train": IMAGES}, "has no y_train"),
        ({"x_train": IMAGES, "y_train": LABELS[1:]}, "one label for each of 10"),
        ({"x_train": IMAGES, "y_train": LABELS / 3}, "whole numbers or names"),
        ({"x_train": IMAGES, "y_train": LABELS.astype(object)}, "Python objects"),
        ({"x_train": IMAGES / 128 - 1, "y_train": LABELS}, "run from -1"),
        ({"x_train": IMAGES * np.nan, "y_train": LABELS}, "run from nan"),
        ({"x_train": IMAGES.reshape(10, -1), "y_train": LABELS}, "has the shape"),
    ],
)
def test_an_unusable_npz_is_refused(read, arrays, cause):
    with pytest.raises(BadInput, match=cause):
        read(**arrays)


def test_an_array_that_claims_more_than_it_holds_is_refused(read):
    header = {"descr": "|u1", "fortran_order": False, "shape": (1000, 10**5, 10**5)}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
    with pytest.raises(BadInput, match="damaged"):
        read({"x_train.npy": file.getvalue()})
