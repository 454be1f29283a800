"""The live camera's filter, for frames that come from anywhere."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from processing.errors import BadInput
from processing.pulse.live.rates import CALM_BPM, checked_rate

if TYPE_CHECKING:
    from av import VideoFrame


def live_filter(
    pictures: Iterable["VideoFrame"], bpm: float | None = CALM_BPM
) -> Iterator["VideoFrame"]:
    """Yield each picture at once, in yuv420p, showing `bpm` or, for None, no pulse."""
    from processing.pulse.live.codec import checked_frame
    from processing.pulse.live.protector import Protector

    protector, last_s = Protector(checked_rate(bpm)), float("-inf")
    for picture in pictures:
        if picture.time is None or picture.time <= last_s:
            raise BadInput("Each picture needs a time_base, and a later pts than the one before.")
        last_s = picture.time
        protected = protector.protect(checked_frame(picture, last_s)).to_av()
        protected.pts, protected.time_base = picture.pts, picture.time_base
        yield protected
