import av
import numpy as np
import pytest

from processing.errors import BadInput
from processing.media.frame import BT709, Frame
from processing.pulse.live.codec import Decoder, Encoder, checked_frame


def grey(time_s, level=100, side=64, **tags):
    planes = (np.full((side // by, side // by), level, np.uint8) for by in (1, 2, 2))
    return Frame(tuple(planes), time_s, **tags)


def test_there_is_no_keyframe_after_the_first_even_at_a_cut():
    encoder = Encoder(8000)
    keys = [encoder.encode(grey(n / 30, 40 + 150 * (n // 200 % 2))).is_key for n in range(1000)]
    assert np.flatnonzero(keys).tolist() == [0]


def test_keyframes_asked_for_without_end_come_unevenly_and_more_slowly_than_a_heart():
    encoder, times_s = Encoder(8000), []
    for time_s in np.arange(1800) / 30:
        encoder.request_keyframe()
        times_s += [time_s] * encoder.encode(grey(time_s)).is_key
    gaps_s = np.diff(times_s)
    assert 60 / 40 < gaps_s.min() < gaps_s.max() < 4
    assert gaps_s.std() > 0.15


def test_a_late_viewer_can_start_at_a_keyframe_and_follows_a_new_size_and_its_colours():
    encoder, decoder = Encoder(8000), Decoder("h264")
    encoder.encode(grey(0))
    encoder.request_keyframe()
    (first,) = decoder.decode(encoder.encode(grey(5)).data)
    (second,) = decoder.decode(
        encoder.encode(grey(5.1, 60, 96, matrix=BT709, full_range=True)).data
    )
    frame = Frame.from_av(second, 0)
    assert (first.width, frame.size, frame.matrix, frame.full_range) == (64, (96, 96), BT709, True)
    assert frame.planes[0].mean() == pytest.approx(60, abs=1)


@pytest.mark.parametrize("size", [(16, 64), (2560, 1440)])
def test_a_picture_of_an_unusable_size_is_refused(size):
    with pytest.raises(BadInput, match="up to 1920×1080"):
        checked_frame(av.VideoFrame(*size, "yuv420p"), 0)
