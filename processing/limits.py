"""The largest inputs that the tools accept. Each is set by AISAFE_MAX_<NAME>."""

import os

GIB = 2**30


def _setting(name: str, default: int) -> int:
    return int(os.environ.get(f"AISAFE_MAX_{name}", default))


VIDEO_BYTES = _setting("VIDEO_BYTES", 4 * GIB)
VIDEO_SECONDS = _setting("VIDEO_SECONDS", 3 * 3600)
VIDEO_PIXELS = _setting("VIDEO_PIXELS", 8192 * 4320)
PHOTO_BYTES = _setting("PHOTO_BYTES", GIB // 2)
PHOTO_PIXELS = _setting("PHOTO_PIXELS", 100_000_000)
TABLE_BYTES = _setting("TABLE_BYTES", GIB)
TABLE_ROWS = _setting("TABLE_ROWS", 10_000_000)
