"""Carries a video's sound tracks into an MP4."""

from fractions import Fraction

import av
from av.container import OutputContainer

from processing.errors import BadInput
from processing.media.reader import VideoReader

_PLAYABLE = ("aac", "mp3", "opus", "flac")  # MP4 holds these and browsers play them
_AAC_RATES_HZ = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)
_AAC_LAYOUTS = {1: "mono", 2: "stereo", 3: "3.0", 4: "4.0", 5: "5.0", 6: "5.1", 8: "7.1"}
_AAC_BITS_PER_CHANNEL = 96_000


class Sound:
    """Copies the tracks that an MP4 can play, and encodes the others as AAC."""

    def __init__(self, reader: VideoReader, output: OutputContainer, keep: bool) -> None:
        self._reader, self._output = reader, output
        self._tracks: dict[int, _Copied | _Encoded] = {}
        self.notes: list[str] = []
        for number, source in enumerate(reader.container.streams.audio if keep else (), 1):
            if source.codec_context is None or not source.rate:
                self.notes.append(f"Sound track {number} cannot be decoded, and was left out.")
                continue
            # AVI counts sound in bytes or blocks, which makes no time base for an MP4.
            copy = source.codec_context.codec.canonical_name in _PLAYABLE and not reader.is_avi
            track = _Copied(source, output) if copy else _Encoded(source, output)
            track.stream.disposition = source.disposition
            if source.language:
                track.stream.metadata["language"] = source.language
            self._tracks[source.index] = track

    @property
    def has_tracks(self) -> bool:
        return bool(self._tracks)

    def add(self, packet: av.Packet) -> None:
        if packet.pts is not None and packet.time_base:
            packet.pts -= round(self._reader.origin_s / packet.time_base)
        if track := self._tracks.get(packet.stream.index):
            try:
                packets = track.convert(packet)
            except ValueError as error:
                raise BadInput(
                    f"The sound of {self._reader.name} changes format midway. Export it again."
                ) from error
            self._output.mux(packets)

    def finish(self) -> None:
        for track in self._tracks.values():
            if isinstance(track, _Encoded):
                self._output.mux(track.stream.encode(None))


class _Copied:
    def __init__(self, source: av.AudioStream, output: OutputContainer) -> None:
        self.stream = output.add_stream_from_template(source)
        self._last: int | None = None

    def convert(self, packet: av.Packet) -> list[av.Packet]:
        """Give the packet a later time than the one before, as an MP4 demands."""
        stamp = packet.pts or 0
        packet.pts = packet.dts = self._last = (
            stamp if self._last is None else max(stamp, self._last + 1)
        )
        packet.stream = self.stream
        return [packet]


class _Encoded:
    def __init__(self, source: av.AudioStream, output: OutputContainer) -> None:
        rate = source.rate if source.rate in _AAC_RATES_HZ else 48000
        layout = _AAC_LAYOUTS.get(source.channels, "stereo")
        self.stream = output.add_stream("aac", rate, layout=layout)
        self.stream.bit_rate = min(_AAC_BITS_PER_CHANNEL, 4 * rate) * self.stream.channels
        self._graph: av.filter.Graph | None = None

    def convert(self, packet: av.Packet) -> list[av.Packet]:
        try:
            pieces = packet.decode()
        except av.InvalidDataError:
            return []  # players skip a broken packet of sound too
        packets = []
        for piece in pieces:
            assert isinstance(piece, av.AudioFrame)
            self._graph = self._graph or _evener(piece)
            self._graph.push(piece)
            while True:
                try:
                    packets += self.stream.encode(self._graph.pull())  # type: ignore[arg-type]
                except BlockingIOError:
                    break
        return packets


def _evener(first: av.AudioFrame) -> av.filter.Graph:
    """Make timestamps run evenly, with silence where the source has a gap."""
    graph = av.filter.Graph()
    source = graph.add_abuffer(
        sample_rate=first.rate,
        format=first.format.name,
        layout=first.layout.name,
        time_base=first.time_base or Fraction(1, first.rate),
    )
    graph.link_nodes(
        source, graph.add("aresample", "async=1"), graph.add("abuffersink")
    ).configure()
    return graph
