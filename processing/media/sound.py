"""Carries a video's sound tracks into an MP4."""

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

    def __init__(self, reader: VideoReader, output: OutputContainer) -> None:
        self._reader, self._output = reader, output
        self._tracks: dict[int, av.AudioStream] = {}
        self._encoded: set[int] = set()
        self._last_dts: dict[int, int] = {}
        self.notes: list[str] = []
        for number, source in enumerate(reader.container.streams.audio, 1):
            if source.codec_context is None or not source.rate:
                self.notes.append(f"Sound track {number} cannot be decoded, and was left out.")
                continue
            if source.codec_context.codec.canonical_name in _PLAYABLE and self._is_stamped():
                track = output.add_stream_from_template(source)
            else:
                track = self._aac_track(source)
            track.disposition = source.disposition
            if source.language:
                track.metadata["language"] = source.language
            self._tracks[source.index] = track

    def add(self, packet: av.Packet) -> None:
        index = packet.stream.index
        if index in self._encoded:
            self._encode(packet)
        elif index in self._tracks and packet.pts is not None and packet.time_base:
            stamp = packet.pts - round(self._reader.origin_s / packet.time_base)
            stamp = self._last_dts[index] = max(stamp, self._last_dts.get(index, stamp - 1) + 1)
            packet.pts = packet.dts = stamp
            packet.stream = self._tracks[index]
            self._output.mux(packet)

    def finish(self) -> None:
        for index in self._encoded:
            self._output.mux(self._tracks[index].encode(None))

    def _is_stamped(self) -> bool:
        """AVI counts sound in bytes or blocks, which makes no time base for an MP4."""
        return self._reader.container.format.name != "avi"

    def _aac_track(self, source: av.AudioStream) -> av.AudioStream:
        rate = source.rate if source.rate in _AAC_RATES_HZ else 48000
        layout = _AAC_LAYOUTS.get(source.channels, "stereo")
        track = self._output.add_stream("aac", rate, layout=layout)
        track.bit_rate = min(_AAC_BITS_PER_CHANNEL, 4 * rate) * track.channels
        self._encoded.add(source.index)
        return track

    def _encode(self, packet: av.Packet) -> None:
        track = self._tracks[packet.stream.index]
        try:
            pieces = packet.decode()
        except av.InvalidDataError:
            return  # players skip a broken packet of sound too
        for piece in pieces:
            if piece.pts is not None and piece.time_base:
                piece.pts -= round(self._reader.origin_s / piece.time_base)
            try:
                packets = track.encode(piece)
            except ValueError as error:
                raise BadInput(
                    f"The sound of {self._reader.name} changes format midway. Export it again."
                ) from error
            for encoded in packets:
                index, stamp = packet.stream.index, encoded.dts or 0
                if stamp > self._last_dts.get(index, stamp - 1):
                    self._last_dts[index] = stamp
                    self._output.mux(encoded)
