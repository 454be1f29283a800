"""A file that is thrown overboard when the disk is full, so that people can still delete jobs.

SQLite needs room even to delete a row, and other programs ignore `storage.RESERVE_BYTES`.
"""

import os
import shutil

from django.conf import settings

from aisafe_web import storage

SIZE_BYTES = 8 * 2**20  # twice what SQLite's log grows to


def drop() -> None:
    (settings.DATABASE_FOLDER / "ballast").unlink(missing_ok=True)


def take_on() -> None:
    path = settings.DATABASE_FOLDER / "ballast"
    if not path.exists() and shutil.disk_usage(path.parent).free > storage.RESERVE_BYTES:
        path.write_bytes(os.urandom(SIZE_BYTES))  # zeros take no room on a disk that compresses
