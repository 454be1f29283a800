"""The parts of a stream that need no browser."""

import multiprocessing
from itertools import pairwise

import numpy as np
import pytest

from aisafe_web.live import ice
from aisafe_web.live.engine.feed import Feed
from aisafe_web.live.engine.pump import Clock
from aisafe_web.live.gate import Gate
from aisafe_web.live.wire import Chunk
from processing.errors import BadInput
from processing.media.frame import Frame


def test_after_a_drop_the_gate_waits_for_a_keyframe_and_asks_for_one_once_there_is_room():
    asked = []
    gate = Gate(lambda: asked.append(step))
    steps = [(True, False), (False, False), (False, True), (False, False), (True, False)]
    admitted = []
    for step, (is_key, behind) in enumerate(steps):  # noqa: B007
        admitted.append(gate.admits(is_key, behind))
    assert (admitted, asked) == ([True, True, False, False, True], [3])


def test_the_clock_follows_capture_not_arrival():
    clock = Clock()
    stamps_and_arrivals = [(5_000_000, 1.0), (5_100_000, 1.5), (5_400_000, 1.51)]
    assert [clock.time_of(*pair) for pair in stamps_and_arrivals] == pytest.approx([0, 0.1, 0.4])


def test_the_clock_rises_whatever_the_stamps_do():
    clock = Clock()
    times = [clock.time_of(stamp, 7.0) for stamp in (100, 100, -5, 2**62, 0, 33_000)]
    assert all(0 < later - earlier < 1 for earlier, later in pairwise(times))


def test_a_meter_that_reads_nothing_neither_blocks_the_stream_nor_fills_its_memory():
    from_stream, to_meter = multiprocessing.Pipe(duplex=False)
    feed, plane = Feed(to_meter, lambda: None), np.zeros((480, 640), np.uint8)
    for number in range(3000):
        feed.add(Frame((plane,) * 3, number / 30), Chunk(number == 0, number, b"%d" % number))
    pairs = [from_stream.recv()]
    while from_stream.poll(0.5):
        pairs.append(from_stream.recv())
    assert [int(pair.encoded) for pair in pairs] == list(range(len(pairs)))
    assert len(pairs) < 100
    assert sum(pair.raw is not None for pair in pairs) < 10


def test_no_ice_server_is_used_unless_one_is_set(settings):
    assert settings.LIVE_ICE_SERVERS == []
    assert ice.servers(["stun:a.invalid", "turn:b.invalid"], "me", "word") == [
        {"urls": "stun:a.invalid"},
        {"urls": "turn:b.invalid", "username": "me", "credential": "word"},
    ]


@pytest.mark.parametrize("url", ["a.invalid", "turn:b.invalid"])
def test_a_bad_ice_setting_is_named(url):
    with pytest.raises(BadInput, match="AISAFE_LIVE_ICE_"):
        ice.servers([url], "", "")
