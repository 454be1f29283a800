import hashlib
import subprocess
import sys
import zlib
from fractions import Fraction

import numpy as np
import pytest
from scipy.ndimage import map_coordinates

from processing.errors import BadInput
from processing.lock import sealing
from processing.lock.keying import keying
from processing.lock.keys import Key
from processing.lock.pairs import solved_shuffle
from tests.processing.lock.running import KEY, OTHER_KEY, noise

VECTORS = {
    ("block", (28, 28, 1)): "4cc17dbbccd6ff24",
    ("block", (32, 40, 3)): "544b801ffaf0c269",
    ("light", (32, 32, 3)): "063e0c5d98b3f0a9",
    ("light", (28, 28, 1)): "ef8e6624632cf707",
    ("additive", (28, 28, 1)): "29a7cd9697fd087c",
    ("additive", (224, 100, 3)): "171519da03cb688f",
    ("spatial", (32, 32, 3)): "c1d55614fd0c84cd",
}


def stream(purpose, count):
    return hashlib.shake_256(bytes(range(32)) + f"aisafe-lock/1/{purpose}".encode()).digest(count)


@pytest.mark.parametrize(("scheme", "shape"), VECTORS)
def test_a_key_gives_the_same_bytes_for_ever(scheme, shape):
    images = noise(3, *shape)
    keyed = keying(KEY, scheme, shape)(images)
    assert hashlib.sha256(keyed.tobytes()).hexdigest()[:16] == VECTORS[scheme, shape]
    assert np.array_equal(keying(KEY, scheme, shape)(images[1:2]), keyed[1:2])
    assert np.mean(keying(OTHER_KEY, scheme, shape)(images) != keyed) > 0.5


def test_block_is_what_the_manual_describes():
    image, draws = noise(28, 28), stream("block", 2 * 49 * 16 * 8)
    numbers = [int.from_bytes(draws[at : at + 8], "little") for at in range(0, len(draws), 8)]
    orders = [sorted(range(16), key=lambda i: numbers[16 * row + i]) for row in range(2 * 49)]
    keyed = keying(KEY, "block", (28, 28, 1))(image[None, ..., None])[0, ..., 0]
    for block in range(49):
        top, left = 4 * (block // 7), 4 * (block % 7)
        values = image[top : top + 4, left : left + 4].ravel().tolist()
        moves = zip(orders[block], orders[49 + block], strict=True)
        expected = [255 - values[source] if sign % 2 else values[source] for source, sign in moves]
        assert keyed[top : top + 4, left : left + 4].ravel().tolist() == expected


def papers_pattern(scheme, image, outputs):
    """Equation 2.6 in Python's own exact numbers, from -1 to 1."""
    signal = np.array([2 * value - 255 for value in image.ravel().tolist()], object)
    for number, width in enumerate((256, 256, 256, outputs)):
        weights = [byte % 3 - 1 for byte in stream(f"{scheme}/{number}", len(signal) * width)]
        signal = np.maximum(signal, 0) if number else signal
        signal = signal @ np.array(weights, object).reshape(-1, width)
    low, high = min(signal), max(signal)
    return np.array([round(4 * (2 * Fraction(y - low, high - low) - 1)) / 4 for y in signal])


def test_additive_is_the_papers_equation_in_whole_grey_levels():
    image = noise(28, 28)
    expected = image + papers_pattern("additive", image, 784).reshape(28, 28) * 0.1 * 127.5
    keyed = keying(KEY, "additive", (28, 28, 1))(image[None, ..., None])[0, ..., 0]
    assert abs(keyed - expected.clip(0, 255)).max() <= 0.5


def test_spatial_is_a_bilinear_warp_by_the_papers_flow():
    image = noise(28, 28)
    flow = papers_pattern("spatial", image, 2 * 784).reshape(28, 28, 2).transpose(2, 0, 1)
    expected = map_coordinates(image, np.indices((28, 28)) + flow, float, order=1, mode="nearest")
    keyed = keying(KEY, "spatial", (28, 28, 1))(image[None, ..., None])[0, ..., 0]
    assert abs(keyed - expected).max() <= 0.5


@pytest.mark.parametrize(("scheme", "shape"), [("block", (28, 28, 1)), ("light", (32, 32, 3))])
def test_ten_leaked_pairs_give_a_shuffle_away(scheme, shape):
    true, images = keying(KEY, scheme, shape), noise(20, *shape)
    solved, possible = solved_shuffle(scheme, images[:10], true)
    assert np.array_equal(solved(images[10:]), true(images[10:]))
    assert (possible.sum(axis=2) == 1).all()


@pytest.mark.parametrize("scheme", ["light", "additive"])
def test_images_in_another_layout_are_refused(scheme):
    for images in (noise(2, 3, 32, 32), noise(2, 32, 32, 3) / 255):
        with pytest.raises(BadInput, match="must be uint8"):
            keying(KEY, scheme, (32, 32, 3))(images)


def test_keying_needs_only_numpy():
    code = (
        "import sys; before = set(sys.modules); import processing.lock.keying\n"
        "print(*sorted({n.split('.')[0] for n in set(sys.modules) - before}"
        " - sys.stdlib_module_names))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout.split() == ["numpy", "processing"]


def test_a_key_is_new_each_time_and_never_shown():
    key = Key.new()
    assert len(key.secret) == 32 and key != Key.new()
    assert Key.from_text(f" {key.text().upper()}\r\n") == key
    assert repr(key) == "Key()"
    with pytest.raises(BadInput, match="64 hexadecimal") as refusal:
        Key.from_text(key.text()[:-1])
    assert key.text()[:8] not in str(refusal.value)


def test_a_seal_hides_its_contents_and_tells_damage_from_a_wrong_key():
    sealed = sealing.seal(KEY, {"scheme": "block"}, b"weights" * 50)
    assert b"weights" not in sealed
    assert sealed != sealing.seal(KEY, {"scheme": "block"}, b"weights" * 50)
    assert sealing.unseal(KEY, sealed, "m") == ({"scheme": "block"}, b"weights" * 50)
    with pytest.raises(BadInput, match="wrong key for m"):
        sealing.unseal(OTHER_KEY, sealed, "m")
    for at in range(len(sealed)):
        flipped = sealed[:at] + bytes([sealed[at] ^ 1]) + sealed[at + 1 :]
        for broken in (sealed[:at], flipped):
            with pytest.raises(BadInput, match=r"damaged|not a locked model"):
                sealing.unseal(KEY, broken, "m")


def test_a_forged_header_is_refused_even_with_a_fitting_checksum():
    body = sealing.seal(KEY, {"scheme": "block"}, b"weights")[:-4].replace(b"block", b"light")
    with pytest.raises(BadInput, match="altered"):
        sealing.unseal(KEY, body + zlib.crc32(body).to_bytes(4, "little"), "m")
