"""Writes frames as an MP4 that plays like its source, and says nothing of where it was made."""

import struct
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import av

from processing.media.frame import Frame
from processing.media.reader import VideoReader
from processing.media.sound import Sound

# Faces move smoothly, so a plainer search for motion saves a fifth of the encoder's time. It
# costs up to 0.15 dB, which half a step below the usual crf of 18 more than repays.
PLAIN_SEARCH = "me=dia:partitions=i8x8,i4x4:chroma-me=0:weightp=0"
X264 = {"preset": "veryfast", "crf": "17.5", "x264-params": PLAIN_SEARCH}
_X264_LOSSLESS = {"preset": "veryfast", "qp": "0"}
# At its usual settings, x264 halves a still face's change of hue, and delays it by a frame.
_X264_FAINT_COLOURS = X264 | {"crf": "18", "x264-params": "chroma-qp-offset=-8:dct-decimate=0"}
_FINER = "-0.14"  # of x264's 51 steps of quantisation: about crf 11
_BLOCK_PX = 32  # a finer region moves in steps of this, since each new place needs a new filter
_MOST_WAITING = 8  # frames and sound packets: enough to feed the encoder through a search for faces


@dataclass(frozen=True)
class Encoding:
    lossless: bool = False  # many times the size, and not every browser plays it
    sound: bool = True
    faint_colours: bool = False  # keep changes of hue of a tenth of a level

    @property
    def x264(self) -> dict[str, str]:
        lossy = _X264_FAINT_COLOURS if self.faint_colours else X264
        return _X264_LOSSLESS if self.lossless else lossy


USUAL = Encoding()


class VideoWriter:
    """H.264 in 8-bit 4:2:0, which every browser plays. Use it in a `with` block.

    It works on a thread of its own, so a frame must not be changed once it is added.
    """

    def __init__(self, path: Path, reader: VideoReader, encoding: Encoding = USUAL) -> None:
        self._reader = reader
        self._output = av.open(f"file:{path}", "w", "mp4", {"movflags": "+faststart"})
        self._stream = self._output.add_stream("libx264", reader.rate, encoding.x264)
        self._stream.thread_type = "FRAME"
        self._stream.time_base = self._stream.codec_context.time_base = reader.time_base
        self.sound = Sound(reader, self._output, encoding.sound)
        self._marker = lru_cache(1)(self._new_marker)
        self._early_sound: list[av.Packet] = []  # waits until the first frame fixes the header
        self._durations: dict[int, int] = {}
        self._thread = ThreadPoolExecutor(1)
        self._waiting: deque[Future[None]] = deque()
        self.frames = 0  # written so far

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *exception: object) -> None:
        try:
            if failure is None:
                self._catch_up(0)
                self._mux(self._stream.encode(None))
                self.sound.finish()
        finally:
            self._thread.shutdown(cancel_futures=True)
            del self._marker  # it refers back to the writer, and would keep both codecs in memory
            self._output.close()

    def add(self, frame: Frame) -> None:
        self._in_turn(self._write, frame)

    def add_sound(self, packet: av.Packet) -> None:
        self._in_turn(self._write_sound, packet)

    def _in_turn(self, write: Callable[[Any], None], item: Frame | av.Packet) -> None:
        self._waiting.append(self._thread.submit(write, item))
        self._catch_up(_MOST_WAITING)

    def _catch_up(self, left: int) -> None:
        while len(self._waiting) > left:
            self._waiting.popleft().result()

    def _write_sound(self, packet: av.Packet) -> None:
        if self.frames:
            self.sound.add(packet)
        else:
            self._early_sound.append(packet)

    def _write(self, frame: Frame) -> None:
        picture = frame.to_av()
        picture.time_base = self._reader.time_base
        picture.pts = round(frame.time_s / self._reader.time_base)
        self._durations[picture.pts] = round(frame.duration_s / self._reader.time_base)
        if not self.frames:
            self._describe(picture)
        if frame.fine:
            marker = self._marker(*(edge // _BLOCK_PX for edge in frame.fine))
            marker.vpush(picture)
            picture = marker.vpull()
        self._mux(self._stream.encode(picture))
        self.frames += 1
        while self._early_sound:
            self.sound.add(self._early_sound.pop(0))

    def _new_marker(self, left: int, top: int, right: int, bottom: int) -> av.filter.Graph:
        """Return a filter that marks these blocks as x264's region of interest."""
        context, graph = self._stream.codec_context, av.filter.Graph()
        graph.threads = 1
        source = graph.add(
            "buffer",
            video_size=f"{context.width}x{context.height}",
            pix_fmt="yuv420p",
            time_base=str(self._reader.time_base),
            colorspace=str(int(context.colorspace)),
            range=str(int(context.color_range)),
        )
        blocks = (left, top, right - left + 1, bottom - top + 1)
        region = ":".join(str(count * _BLOCK_PX) for count in blocks)
        marker = graph.add("addroi", f"{region}:{_FINER}")
        graph.link_nodes(source, marker, graph.add("buffersink")).configure()
        return graph

    def _mux(self, packets: list[av.Packet]) -> None:
        for packet in packets:
            packet.duration = self._durations.pop(packet.pts or 0)
            self._output.mux(packet)

    def _describe(self, picture: av.VideoFrame) -> None:
        """Give the stream the tags that tell a player the source's shape, way up and colours."""
        source, context = self._reader.first_picture, self._stream.codec_context
        context.width, context.height = picture.width, picture.height
        context.colorspace, context.color_range = picture.colorspace, picture.color_range
        context.color_primaries, context.color_trc = source.color_primaries, source.color_trc
        if pixel_shape := self._reader.stream.sample_aspect_ratio:
            context.sample_aspect_ratio = pixel_shape
        if display := source.side_data.get("DISPLAYMATRIX"):
            self._stream.set_display_matrix(struct.unpack("9i", bytes(display)))
