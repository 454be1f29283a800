"""A local camera in, and a virtual camera out. Both use upright BT.601 frames in video levels."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

from processing.errors import BadInput, UserError
from processing.media.frame import Frame, planes_of
from processing.media.reader import VideoReader
from processing.tools import Source

RATE_HZ = 30
_BLACK = np.array([16, 128, 128], np.uint8)


def camera_frames(number: int, size: tuple[int, int]) -> Iterator[Frame]:
    """Yield a camera's frames, at the size nearest to `size` that it offers."""
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    capture = cv2.VideoCapture(number)
    try:
        if not capture.isOpened():
            raise BadInput(
                f"Camera {number} could not be opened. Plug it in, close the apps that use it, "
                "or choose another with --source."
            )
        # Uncompressed, USB 2 carries only about ten frames of 720p a second.
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
        capture.set(cv2.CAP_PROP_FPS, RATE_HZ)
        start_s = time.monotonic()
        while capture.grab():
            time_s = time.monotonic() - start_s
            found, bgr = capture.retrieve()
            if found:
                yield _standard(av.VideoFrame.from_ndarray(bgr.astype(np.uint8), "bgr24"), time_s)
        raise UserError(f"Camera {number} stopped. Plug it in again, and start again.")
    finally:
        capture.release()


def file_frames(path: Path) -> Iterator[Frame]:
    """Yield a video's frames at the pace at which they were filmed."""
    with VideoReader(Source(path, path.name)) as reader:
        start_s = None
        for frame in reader.frames():
            start_s = time.monotonic() - frame.time_s if start_s is None else start_s
            luma, blue, red = (np.rot90(plane, frame.quarter_turns) for plane in frame.planes)
            upright = _standard(frame.with_planes((luma, blue, red)).to_av(), frame.time_s)
            time.sleep(max(start_s + frame.time_s - time.monotonic(), 0))
            yield upright


def _standard(picture: av.VideoFrame, time_s: float) -> Frame:
    """Convert before the filter: rounding after it would eat an edit of half a level."""
    picture = picture.reformat(
        picture.width // 2 * 2,
        picture.height // 2 * 2,
        "yuv420p",
        dst_colorspace=Colorspace.ITU601,
        dst_color_range=ColorRange.MPEG,
    )
    return Frame(planes_of(picture), time_s)


class VirtualCamera:
    """Opens at the size of the first frame, so call apps are never offered an empty camera."""

    def __init__(self, device: str | None) -> None:
        try:
            import pyvirtualcam
        except ImportError:
            raise UserError(
                "A virtual camera needs pyvirtualcam, which is GPL and so is not installed by "
                f"default. Run: {sys.executable} -m pip install pyvirtualcam"
            ) from None
        self._library, self._device = pyvirtualcam, device
        self._camera: Any = None
        self.name = device or ""

    def send(self, frame: Frame) -> None:
        if self._camera is None:
            self._open(frame.size)
        self._camera.send(np.concatenate(frame.planes, axis=None))

    def close(self) -> None:
        if self._camera is not None:
            pixels = self._camera.width * self._camera.height
            self._camera.send(np.repeat(_BLACK, (pixels, pixels // 4, pixels // 4)))
            self._camera.close()

    def _open(self, size: tuple[int, int]) -> None:
        planar = self._library.PixelFormat.I420
        try:
            self._camera = self._library.Camera(*size, RATE_HZ, fmt=planar, device=self._device)
        except RuntimeError as error:
            raise UserError(
                "No virtual camera could be opened. Install OBS (macOS) or v4l2loopback (Linux), "
                f"and stop whatever else feeds it. {error}"
            ) from None
        self.name = self._camera.device
