import av
import numpy as np
import pytest

from processing.media.frame import Frame
from processing.pulse.live.codec import Decoder, Encoder
from processing.pulse.live.protector import Protector
from processing.pulse.live.rolling import RollingReader
from processing.pulse.sample import sample_pictures, steady

RATE = 15


def camera(bpm, seconds, start_s=0):
    for number, rgb in enumerate(sample_pictures(steady(bpm), seconds, RATE, 200)):
        yield Frame.from_av(av.VideoFrame.from_ndarray(rgb, "rgb24"), start_s + number / RATE)


def after(reader, frames):
    for frame in frames:
        reader.add(frame)
    return reader.read()


def test_the_reader_follows_the_last_seconds_and_forgets_the_rest():
    reader = RollingReader()
    assert reader.read().state == "no_face"
    assert after(reader, camera(70, 3)).state == "gathering"
    assert after(reader, camera(70, 9, start_s=3)).bpm == pytest.approx(70, abs=4)
    assert after(reader, camera(110, 13, start_s=12)).bpm == pytest.approx(110, abs=4)
    assert reader.frames_held <= 13 * RATE
    black = av.VideoFrame.from_ndarray(np.zeros((200, 200, 3), np.uint8), "rgb24")
    assert after(reader, (Frame.from_av(black, 25 + n / RATE) for n in range(30))).bpm is None


def test_a_rate_chosen_in_mid_stream_is_what_is_read_after_encoding():
    protector, encoder, decoder = Protector(None), Encoder(8000), Decoder("h264")

    def received():
        for frame in camera(90, 14):
            protector.show(None if frame.time_s < 2 else 130)
            (picture,) = decoder.decode(encoder.encode(protector.protect(frame)).data)
            yield Frame.from_av(picture, frame.time_s)

    assert after(RollingReader(), received()).bpm == pytest.approx(130, abs=4)
