"""The WebRTC connection to the browser: its camera in, and our own H.264 out."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import av
from aiortc import (
    MediaStreamError,
    MediaStreamTrack,
    RTCConfiguration,
    RTCIceServer,
    RTCPeerConnection,
    RTCRtpSender,
    RTCSessionDescription,
)

from aisafe_web.live.engine.playout import ask_for_no_delay
from aisafe_web.live.gate import Gate
from aisafe_web.live.wire import Chunk
from processing.pulse.live.codec import MICROSECOND

_MAX_WAITING = 15  # frames; the sender takes each at once unless the connection is down


class _Outgoing(MediaStreamTrack):
    """Gives packets, which aiortc sends as they are. Its own encoders would eat the edit."""

    kind = "video"

    def __init__(self) -> None:
        super().__init__()
        self.packets: asyncio.Queue[av.Packet] = asyncio.Queue()

    async def recv(self) -> av.Packet:
        return await self.packets.get()


class Peer:
    def __init__(
        self, ice_servers: list[dict[str, Any]], request_keyframe: Callable[[], None]
    ) -> None:
        # Even an empty list must be passed: aiortc's default is a public STUN server.
        servers = [RTCIceServer(**server) for server in ice_servers]
        self._connection = RTCPeerConnection(RTCConfiguration(servers))
        self._outgoing, self._gate = _Outgoing(), Gate(request_keyframe)
        self._video = self._connection.addTransceiver(self._outgoing)
        offered = RTCRtpSender.getCapabilities("video").codecs
        self._video.setCodecPreferences([c for c in offered if c.name in ("H264", "rtx")])
        # aiortc has no public way to tell a track that the receiver has lost a picture.
        self._video.sender._send_keyframe = request_keyframe  # type: ignore[method-assign]

    async def answer(self, offer: str) -> str:
        await self._connection.setRemoteDescription(RTCSessionDescription(offer, "offer"))
        if self._video.mid is None:
            raise ValueError("The offer has no video.")
        extension = ask_for_no_delay(self._video.sender, offer)
        await self._connection.setLocalDescription(await self._connection.createAnswer())
        return self._connection.localDescription.sdp.replace("a=mid:", f"{extension}a=mid:")

    async def receive(self, put: Callable[[av.VideoFrame, int], None]) -> None:
        """Empty aiortc's queue, which has no bound, as fast as it fills."""
        with suppress(MediaStreamError):
            while track := self._video.receiver.track:
                picture = await track.recv()
                assert isinstance(picture, av.VideoFrame)
                put(picture, round(picture.time * 1e6))

    def send(self, chunk: Chunk) -> None:
        if self._gate.admits(chunk.is_key, self._outgoing.packets.qsize() >= _MAX_WAITING):
            packet = av.Packet(chunk.data)
            packet.pts, packet.time_base = chunk.stamp_us, MICROSECOND
            self._outgoing.packets.put_nowait(packet)

    async def close(self) -> None:
        await self._connection.close()
