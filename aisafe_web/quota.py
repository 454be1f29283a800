"""How much one account may store and queue."""

from django.conf import settings
from django.db.models import Sum

from aisafe_web.accounts.models import User
from processing.errors import UserError


class TooLarge(UserError):
    """A file, or all of an account's files together, would pass a limit."""


class TooManyJobs(UserError):
    """The account's share of the queue is full."""


def in_words(size_bytes: int) -> str:
    for unit, power in (("GiB", 30), ("MiB", 20), ("KiB", 10)):
        if size_bytes >= 2**power:
            return f"{round(size_bytes / 2**power, 1):g} {unit}"
    return f"{size_bytes} bytes"


def stored_bytes(user: User) -> int:
    """Count results and uploads, an unfinished upload at the size that it will have."""
    uploads = user.uploads.aggregate(total=Sum("size_bytes", default=0))
    results = user.jobs.aggregate(total=Sum("files__size_bytes", default=0))
    return uploads["total"] + results["total"]


def check_room(user: User, more_bytes: int) -> None:
    if stored_bytes(user) + more_bytes > settings.MAX_STORED_BYTES:
        raise TooLarge(
            f"An account can store {in_words(settings.MAX_STORED_BYTES)} "
            "(AISAFE_MAX_STORED_BYTES), and this would pass that. Delete some jobs first."
        )


def check_queue(user: User) -> None:
    if user.jobs.filter(state="queued").count() >= settings.MAX_QUEUED_JOBS:
        raise TooManyJobs(
            f"An account can have {settings.MAX_QUEUED_JOBS} jobs waiting "
            "(AISAFE_MAX_QUEUED_JOBS). Let some finish, or cancel some."
        )
