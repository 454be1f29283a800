"""The limits on what runs at once. The one web process holds every socket, so it can count."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from processing.errors import UserError


class Busy(UserError):
    """There is no room now, and there may be later."""


class Seats:
    def __init__(self, what: str) -> None:
        self._what = what
        self._taken: Counter[int] = Counter()

    @contextmanager
    def take(self, user_id: int, per_user: int, per_server: float) -> Iterator[None]:
        if self._taken[user_id] >= per_user:
            raise Busy(
                f"Busy: your account has reached its limit of {self._what} ({per_user}). "
                "Stop one in another tab or on another device, then try again."
            )
        if self._taken.total() >= per_server:
            raise Busy(
                f"Busy: this server has reached its limit of {self._what} ({per_server}). "
                "Try again later, or ask whoever runs it."
            )
        self._taken[user_id] += 1
        try:
            yield
        finally:
            self._taken -= Counter([user_id])
