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
TABLE_COLUMNS = _setting("TABLE_COLUMNS", 2_000)
TABLE_GROUPS = _setting("TABLE_GROUPS", 1_000)  # in one column, or in one intersection
REPORT_GROUPS = _setting("REPORT_GROUPS", 10_000)  # over all of an audit's tables
SHEET_CELLS = _setting("SHEET_CELLS", 30_000_000)
FIX_GROUPS = _setting("FIX_GROUPS", 50)  # large enough to be matched by `mitigate`
ARCHIVE_BYTES = _setting("ARCHIVE_BYTES", 8 * GIB)  # unpacked
ARCHIVE_FILES = _setting("ARCHIVE_FILES", 200_000)
FAIR_MODEL_BYTES = _setting("FAIR_MODEL_BYTES", 2**25)
LOCK_CLASSES = _setting("LOCK_CLASSES", 1_000)
LOCK_NPZ_IMAGES = _setting("LOCK_NPZ_IMAGES", 1_000_000)
LOCK_IMAGE_BYTES = _setting("LOCK_IMAGE_BYTES", 4 * GIB)  # all of them in memory, once resized
LOCK_MODEL_BYTES = _setting("LOCK_MODEL_BYTES", GIB // 4)
