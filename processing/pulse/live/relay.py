"""`aisafe camera`: from a camera, through the filter, to a virtual camera."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass

from processing.media.camera import VirtualCamera
from processing.media.frame import Frame
from processing.pulse.live.latest import Latest
from processing.pulse.live.protector import Protector


@dataclass(frozen=True)
class Relayed:
    device: str
    frames: int
    dropped: int


def relay(
    frames: Iterator[Frame], device: str | None, bpm: float | None, started: Callable[[str], None]
) -> Relayed:
    """Run until the frames end or Ctrl-C. After any error, the virtual camera is left black."""
    protector, latest, stopping = Protector(bpm), Latest[Frame](), threading.Event()
    sent = 0
    with closing(VirtualCamera(device)) as camera, ThreadPoolExecutor(1) as thread:
        capture = thread.submit(_capture, frames, latest, stopping)
        try:
            with suppress(KeyboardInterrupt):
                for frame in latest:
                    camera.send(protector.protect(frame))
                    if (sent := sent + 1) == 1:
                        started(camera.name)
        finally:
            stopping.set()
        return Relayed(camera.name, sent, capture.result() - sent)


def _capture(frames: Iterator[Frame], latest: Latest[Frame], stopping: threading.Event) -> int:
    """Keep emptying the camera's own buffer, where frames would otherwise queue."""
    count = 0
    with closing(latest):
        for frame in frames:
            if stopping.is_set():
                break
            latest.put(frame)
            count += 1
    return count
