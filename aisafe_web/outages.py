"""Tell a full disk or a lost service from a bug, in words for the person who ran into it."""

import errno
import sqlite3
from dataclasses import dataclass

from django.db import InterfaceError, OperationalError
from redis.exceptions import RedisError


@dataclass(frozen=True)
class Outage:
    status: int  # in HTTP
    message: str


DISK_FULL = Outage(
    507, "The server's disk is full. Delete some jobs, or tell whoever runs this server."
)
STORAGE_REFUSED = Outage(
    507, "The server's storage refused the file, and may be full. Tell whoever runs this server."
)
UNREACHABLE = Outage(503, "A service that this server needs is not answering. Try again shortly.")

POSTGRES_DISK_FULL = "53100"


class StorageRefused(OSError):
    """The object store answered a write with an error. Stores differ in how they say "full"."""


class StorageUnreachable(OSError):
    """The object store did not answer."""


def behind(error: BaseException) -> Outage | None:
    """Return the outage that caused `error`, if one did."""
    if (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(error.__cause__, "sqlstate", None) == POSTGRES_DISK_FULL
    ):
        return DISK_FULL
    if isinstance(error, StorageRefused):
        return STORAGE_REFUSED
    if isinstance(error, StorageUnreachable | OperationalError | InterfaceError | RedisError):
        return UNREACHABLE
    return None
