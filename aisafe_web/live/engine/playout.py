"""Tells the browser to show each frame as soon as it has it.

Otherwise its jitter buffer delays every frame by as much as the slowest, such as those on which
the filter searches for faces. aiortc lacks this RTP header extension and a public way to add one.
"""

import re

from aiortc import RTCRtpSender, rtp

URI = "http://www.webrtc.org/experiments/rtp-hdrext/playout-delay"
_NO_DELAY = bytes(3)  # the least and the most, in 12 bits each


class _WithNoDelay(rtp.HeaderExtensionsMap):
    def __init__(self, number: int) -> None:
        super().__init__()
        self._number = number

    def set(self, values: rtp.HeaderExtensions) -> tuple[int, bytes]:
        others = rtp.unpack_header_extensions(*super().set(values))
        return rtp.pack_header_extensions([*others, (self._number, _NO_DELAY)])


def ask_for_no_delay(sender: RTCRtpSender, offer: str) -> str:
    """Return the line that the answer then needs, which is empty if the browser offered none."""
    offered = re.search(rf"a=extmap:(\d+) {re.escape(URI)}\r\n", offer)
    if not offered:
        return ""
    sender._RTCRtpSender__rtp_header_extensions_map = _WithNoDelay(int(offered[1]))  # type: ignore[attr-defined]
    return offered[0]
