"""Opens a video that anyone may have made, and yields its frames in the order they are shown."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Self

import av
from av.stream import Disposition

from processing import limits
from processing.errors import BadFile
from processing.media import mp4_index
from processing.media.frame import Frame
from processing.tools import Source

# Containers that hold their own media. Playlists, which name other files, are left out.
_OPEN_OPTIONS = {
    "format_whitelist": "mov,matroska,avi,asf,mpegts,mpeg,flv,ogg",
    "protocol_whitelist": "file",
}
MIN_SIDE_PX = 32
_USUAL_RATE = Fraction(30)
_MISSING_END_S = 0.5  # headers overstate a length by a frame or a sound packet, never this much
_MOST_STALLED = 16  # frames in a row that may be stamped too early; reordering reaches no further
_LATE_START_S = 1.0  # broadcast and live recordings count from some earlier moment


class VideoReader:
    """Use it in a `with` block. Whatever is wrong with the file is raised as `BadFile`."""

    def __init__(self, source: Source) -> None:
        self.name = source.name
        self.bytes = source.path.stat().st_size
        if self.bytes == 0:
            raise BadFile(f"{self.name} is empty. Choose a video file.")
        if self.bytes > limits.VIDEO_BYTES:
            raise self._too_large(f"{limits.VIDEO_BYTES / limits.GIB:g} GiB", "BYTES")
        if mp4_index.is_oversized(source.path):
            raise self._too_long()
        decoding = {"max_pixels": str(2 * limits.VIDEO_PIXELS)}  # with room for padding
        try:
            self.container = av.open(
                f"file:{source.path}",
                container_options=_OPEN_OPTIONS,
                options=decoding,
                metadata_errors="replace",
            )
        except av.FFmpegError as error:
            raise BadFile(
                f"{self.name} is not a video that can be read, or it was cut off. "
                "Choose a whole MP4, MOV, WebM, MKV, AVI or WMV file."
            ) from error
        try:
            self.stream = self._main_stream()
        except BadFile:
            self.container.close()
            raise
        self.stream.thread_type = "AUTO"
        self.stream.codec_context.options = dict(decoding)  # frames can grow part-way
        self.is_avi = self.container.format.name == "avi"
        self.time_base = self.stream.time_base or 1 / _USUAL_RATE
        self.rate = self._rate()
        start_s = (self.container.start_time or 0) / av.time_base
        self.origin_s = start_s if start_s > _LATE_START_S else 0.0
        self.first_picture: av.VideoFrame  # for its tags, once `frames` has begun
        self._position = 0
        self._end_s = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.container.close()

    def share_at(self, time_s: float) -> float:
        """Return how far through the video a frame that has been read is, from 0 to 1.

        It is judged by the bytes read, since a browser's recording states no length.
        """
        read_s = max(self._end_s - self.origin_s, 1e-3)
        return min(max(self._position / self.bytes * time_s / read_s, 0.0), 1.0)

    def frames(self, on_sound: Callable[[av.Packet], None] | None = None) -> Iterator[Frame]:
        """Yield frames of one size, at rising times that are whole ticks of `time_base`."""
        size, last_tick, stalled = None, None, 0
        step = max(round(1 / (self.rate * self.time_base)), 1)
        origin = round(self.origin_s / self.time_base)
        for picture in self._pictures(on_sound):
            if size is None:
                self.first_picture, size = picture, (picture.width, picture.height)
                if self.is_avi:
                    origin = picture.dts or 0
            # AVI has no times to show frames at, only their order, and FFmpeg guesses badly.
            stamp = picture.dts if self.is_avi else picture.best_effort_timestamp
            tick = 0 if stamp is None else stamp - origin
            stalled = stalled + 1 if stamp is not None and tick < (last_tick or tick) - step else 0
            if stalled > _MOST_STALLED:
                raise BadFile(
                    f"The timestamps of {self.name} start again near {self._end_s:.1f} s, as when "
                    "two files are joined end to end. Export it again as one video."
                )
            if last_tick is not None and tick <= last_tick:
                tick = last_tick + (step if stamp is None else 1)
            last_tick = tick
            time_s = float(tick * self.time_base)
            self._check_limits(picture.width * picture.height, time_s)
            duration_s = float((picture.duration or step) * self.time_base)
            yield Frame.from_av(picture.reformat(*size), time_s, duration_s)
        if size is None:
            raise BadFile(
                f"{self.name} holds no picture that can be decoded, or its frames are over "
                f"{limits.VIDEO_PIXELS:,} pixels (AISAFE_MAX_VIDEO_PIXELS)."
            )
        if self._end_s < self._stated_length_s() - max(_MISSING_END_S, 2 / float(self.rate)):
            raise self._cut_off()

    def _pictures(self, on_sound: Callable[[av.Packet], None] | None) -> Iterator[av.VideoFrame]:
        started = False
        for packet in self._packets():
            self._note(packet)
            if packet.stream.type == "audio" and on_sound:
                on_sound(packet)
            if packet.stream is self.stream:
                pictures = self._decode(packet, started)
                started = started or bool(pictures)
                yield from pictures
        yield from self._decode(None, started)

    def _packets(self) -> Iterator[av.Packet]:
        """Leave out empty packets: they repeat a frame, but a decoder takes one for the end."""
        try:
            yield from (packet for packet in self.container.demux() if packet.size)
        except av.FFmpegError as error:
            raise self._cut_off() from error

    def _decode(self, packet: av.Packet | None, started: bool) -> list[av.VideoFrame]:
        try:
            return self.stream.decode(packet)
        except av.FFmpegError as error:
            if started:
                raise self._cut_off() from error
            return []  # a recording may start between keyframes

    def _note(self, packet: av.Packet) -> None:
        self._position = max(self._position, (packet.pos or 0) + packet.size)
        stamp = packet.dts if packet.pts is None else packet.pts
        if stamp is not None and packet.time_base:
            end_s = float((stamp + (packet.duration or 0)) * packet.time_base)
            self._end_s = max(self._end_s, end_s)

    def _main_stream(self) -> av.VideoStream:
        videos = [
            stream
            for stream in self.container.streams.video
            if stream.codec_context and not stream.disposition & Disposition.attached_pic
        ]
        if not videos:
            raise BadFile(f"{self.name} has no video that can be decoded. Choose a video file.")
        stream = max(videos, key=lambda video: video.width * video.height)
        self._check_limits(stream.width * stream.height, (self.container.duration or 0) / 1e6)
        if 0 < min(stream.width, stream.height) < MIN_SIDE_PX:
            raise BadFile(f"{self.name} is under {MIN_SIDE_PX} pixels a side: too small to use.")
        entries = stream.index_entries
        if len(entries) and entries[-1].pos + entries[-1].size > self.bytes:
            raise BadFile(f"{self.name} was cut off before its end. Copy or export it again.")
        return stream

    def _rate(self) -> Fraction:
        rates = (self.stream.average_rate, self.stream.guessed_rate)
        return next((rate for rate in rates if rate and rate <= 480), _USUAL_RATE)

    def _stated_length_s(self) -> float:
        if self.is_avi:  # FFmpeg shortens its duration to fit the bytes
            return float(self.stream.frames * self.time_base)
        if self.container.format.name == "matroska,webm":
            return (self.container.duration or 0) / av.time_base
        return 0.0  # an MP4's index was checked on opening, and the others state no exact length

    def _check_limits(self, pixels: int, seconds: float) -> None:
        if pixels > limits.VIDEO_PIXELS:
            raise self._too_large(f"{limits.VIDEO_PIXELS:,} pixels a frame", "PIXELS")
        if seconds > limits.VIDEO_SECONDS:
            raise self._too_long()

    def _too_long(self) -> BadFile:
        return self._too_large(f"{limits.VIDEO_SECONDS / 3600:g} hours", "SECONDS")

    def _too_large(self, limit: str, setting: str) -> BadFile:
        return BadFile(f"{self.name} is over the limit of {limit} (AISAFE_MAX_VIDEO_{setting}).")

    def _cut_off(self) -> BadFile:
        return BadFile(
            f"{self.name} is cut off or damaged near {self._end_s:.1f} s. Copy or export it again."
        )
