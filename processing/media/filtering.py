"""What a video filter is, and how a file is run through one."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from processing.media.frame import Frame
from processing.media.reader import VideoReader
from processing.media.writer import VideoWriter
from processing.tools import Source


class VideoFilter(Protocol):
    """Each frame is shown to `observe`, and `look_ahead_s` of video later to `apply`."""

    look_ahead_s: float

    def observe(self, frame: Frame) -> None: ...

    def apply(self, frame: Frame) -> Frame: ...


@dataclass(frozen=True)
class Written:
    width: int  # upright
    height: int
    frames: int
    duration_s: float
    notes: tuple[str, ...]  # where the copy had to differ from its source


def filter_video(
    source: Source, target: Path, video_filter: VideoFilter, progress: Callable[[float], None]
) -> Written:
    """Write `source` through the filter, with its sound and timestamps.

    A second decoder supplies the look-ahead. Holding the frames instead would take a gigabyte
    for ten seconds of 1080p.
    """
    with ExitStack() as stack:
        reader = stack.enter_context(VideoReader(source))
        writer = stack.enter_context(VideoWriter(target, reader))
        scout = None
        if video_filter.look_ahead_s:
            scout = stack.enter_context(VideoReader(source)).frames()
        observed_s, start_s = float("-inf"), None
        for frame in reader.frames(writer.add_sound):
            if scout is None:
                video_filter.observe(frame)
            while scout and observed_s < frame.time_s + video_filter.look_ahead_s:
                if (ahead := next(scout, None)) is None:
                    break
                video_filter.observe(ahead)
                observed_s = ahead.time_s
            writer.add(video_filter.apply(frame))
            start_s = frame.time_s if start_s is None else start_s
            progress(reader.share_read)
        notes = writer.sound.notes
        if reader.picture.width % 2 or reader.picture.height % 2:
            notes.append("Browsers need even sides, so one line of pixels was repeated.")
        width, height = frame.size[:: -1 if frame.quarter_turns % 2 else 1]
        duration_s = frame.time_s - (start_s or 0) + float(1 / reader.rate)
    return Written(width, height, writer.frames, duration_s, tuple(notes))
