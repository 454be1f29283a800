"""What a video filter is, and how a file is run through one."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Protocol

from processing.media.frame import Frame, marking_last
from processing.media.reader import VideoReader
from processing.media.writer import USUAL, Encoding, VideoWriter
from processing.tools import Report, Source

_HELD_BYTES = 78 * 2**20  # a little over `_LEAST_AHEAD_S` of 1080p
_MOST_HELD_BYTES = 4 * _HELD_BYTES  # and of 4K, where the encoder takes several times as much
_LEAST_AHEAD_S = 0.8  # about a heartbeat
_NEARLY = 0.8  # of the look-ahead: so near that the rest is not worth a second decoder
_SPARE_ROOM = 4


class VideoFilter(Protocol):
    """Each frame is shown to `observe`, and up to `look_ahead_s` of video later to `apply`."""

    look_ahead_s: float

    def observe(self, frame: Frame) -> None: ...

    def apply(self, frame: Frame) -> Frame: ...


class Chain:
    """A `VideoFilter` of several, applied in order. Each observes the source's own frames."""

    def __init__(self, *filters: VideoFilter) -> None:
        self._filters = filters
        self.look_ahead_s = max(each.look_ahead_s for each in filters)

    def observe(self, frame: Frame) -> None:
        for each in self._filters:
            each.observe(frame)

    def apply(self, frame: Frame) -> Frame:
        for each in self._filters:
            frame = each.apply(frame)
        return frame


@dataclass(frozen=True)
class Written:
    width: int  # upright
    height: int
    frames: int
    duration_s: float
    origin_s: float  # what was taken off every timestamp
    has_sound: bool
    notes: tuple[str, ...]  # where the copy had to differ from its source

    def describe(self, source: Path, target: Path) -> Report:
        return {
            "width": self.width,
            "height": self.height,
            "frames": self.frames,
            "duration_s": round(self.duration_s, 3),
            "has_sound": self.has_sound,
            "bytes_before": source.stat().st_size,
            "bytes_after": target.stat().st_size,
        }


def filter_video(
    source: Source,
    target: Path,
    video_filter: VideoFilter,
    progress: Callable[[float], None],
    encoding: Encoding = USUAL,
) -> Written:
    """Write `source` through the filter, with its sound and timestamps."""
    with VideoReader(source) as reader, VideoWriter(target, reader, encoding) as writer:
        observed = _observed(
            reader, marking_last(reader.frames(writer.add_sound)), video_filter, source
        )
        start_s = None
        with closing(observed):
            for frame in observed:
                writer.add(video_filter.apply(frame))
                start_s = frame.time_s if start_s is None else start_s
                progress(reader.share_at(frame.time_s))
        notes = writer.sound.notes
        if reader.first_picture.width % 2 or reader.first_picture.height % 2:
            notes.append("Browsers need even sides, so one line of pixels was repeated.")
        if encoding.lossless and reader.first_picture.format.name not in ("yuv420p", "yuvj420p"):
            notes.append("The frames were converted to 8-bit 4:2:0 before the lossless encode.")
    width, height = frame.upright_size
    duration_s = frame.time_s + frame.duration_s - (start_s or 0)
    heard = writer.sound.has_tracks
    return Written(width, height, writer.frames, duration_s, reader.origin_s, heard, tuple(notes))


def _observed(
    reader: VideoReader, frames: Iterator[Frame], video_filter: VideoFilter, source: Source
) -> Generator[Frame, None, None]:
    """Yield each frame once the filter has seen far enough past it.

    The frames between are held, as far as memory allows. Where that falls short, a second
    decoder scouts ahead: through the opening only, when the filter has no past to go on, or
    through the whole of a video so large that less than `_LEAST_AHEAD_S` of it can be held.
    """
    wanted_s = video_filter.look_ahead_s
    frame_bytes = 1.5 * max(reader.stream.width * reader.stream.height, 1)
    room, least = _HELD_BYTES / frame_bytes, math.ceil(_LEAST_AHEAD_S * reader.rate)
    if least * frame_bytes <= _MOST_HELD_BYTES:
        room = max(room, least)
    scout_s = wanted_s if room >= least else math.inf
    if room >= _NEARLY * wanted_s * reader.rate:
        scout_s = 0
    held: deque[Frame] = deque()
    observed_s = -math.inf

    def is_due(ahead_s: float) -> bool:
        """A stretch that is faster than the video's average rate may overfill the room a little."""
        spare = 1 if ahead_s >= _LEAST_AHEAD_S else _SPARE_ROOM
        return ahead_s >= wanted_s or len(held) > spare * room

    with closing(_opening(source, scout_s)) as scout:
        for frame in frames:
            while observed_s <= frame.time_s + wanted_s and (ahead := next(scout, None)):
                video_filter.observe(ahead)
                observed_s = ahead.time_s
            if frame.time_s > observed_s:
                video_filter.observe(frame)
                observed_s = frame.time_s
            held.append(frame)
            while held and is_due(observed_s - held[0].time_s):
                yield held.popleft()
    while held:
        yield held.popleft()


def _opening(source: Source, length_s: float) -> Generator[Frame, None, None]:
    if length_s:
        with VideoReader(source) as reader:
            frames = marking_last(reader.frames())
            yield (first := next(frames))
            yield from takewhile(lambda frame: frame.time_s - first.time_s < length_s, frames)
