"""Django's secret key, made on first start."""

import secrets
from pathlib import Path

from django.core.files import locks


def read_or_create(path: Path) -> str:
    """Return the key in `path`. Processes that start together agree on one."""
    path.touch(mode=0o600)
    with path.open("r+") as file:
        locks.lock(file, locks.LOCK_EX)
        if not (key := file.read().strip()):
            file.write(key := secrets.token_urlsafe(50))
    return key
