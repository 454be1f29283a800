"""How much one account may store and queue."""

from django.db import transaction
from django.db.models import Sum

from aisafe_web.accounts.models import User
from processing.errors import UserError

OWN_LIMIT = "set for it by whoever runs this server"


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


def waiting_jobs(user: User) -> int:
    return user.jobs.filter(state="queued").count()


@transaction.atomic
def check_room(user: User, more_bytes: int) -> None:
    user = _locked(user)
    if stored_bytes(user) + more_bytes > user.max_stored_bytes:
        source = "AISAFE_MAX_STORED_BYTES" if user.storage_gib is None else OWN_LIMIT
        raise TooLarge(
            f"Your account can store {in_words(user.max_stored_bytes)} ({source}), "
            "and this would pass that. Delete some jobs first."
        )


@transaction.atomic
def check_queue(user: User) -> None:
    user = _locked(user)
    if waiting_jobs(user) >= user.max_queued_jobs:
        source = "AISAFE_MAX_QUEUED_JOBS" if user.queued_jobs is None else OWN_LIMIT
        raise TooManyJobs(
            f"Your account can have {user.max_queued_jobs} jobs waiting ({source}). "
            "Let some finish, or cancel some."
        )


def _locked(user: User) -> User:
    """Until the caller's transaction ends, so that two requests cannot share the last place."""
    if found := User.objects.select_for_update(no_key=True).filter(pk=user.pk).first():
        return found
    raise UserError("This account has been deleted.")
