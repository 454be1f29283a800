"""The limits on what runs at once: on this web process, and for an account on all of them."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from django.conf import settings
from django.core.cache import cache
from redis import RedisError

from processing.errors import UserError

LEASE_S = 8  # frees the seats of a web process that died, before their pages give up


class Busy(UserError):
    """There is no room now, and there may be later."""


class Seats:
    def __init__(self, what: str) -> None:
        self._what = what
        self._taken: Counter[int] = Counter()

    @property
    def count(self) -> int:
        return sum(self._taken.copy().values())

    @asynccontextmanager
    async def take(self, user_id: int, per_user: int, per_server: float) -> AsyncIterator[None]:
        if self._taken[user_id] >= per_user:
            raise self._account_is_busy(per_user)
        if self.count >= per_server:
            raise Busy(
                f"Busy: this server has reached its limit of {self._what} ({per_server}). "
                "Try again later, or ask whoever runs it."
            )
        self._taken[user_id] += 1
        try:
            async with self._lease(user_id, per_user):
                yield
        finally:
            self._taken -= Counter([user_id])

    @asynccontextmanager
    async def _lease(self, user_id: int, per_user: int) -> AsyncIterator[None]:
        """Hold one of the account's seats where the other web processes can see it."""
        if not settings.REDIS_URL:
            yield
            return
        for number in range(per_user):
            key = f"seat:{self._what.replace(' ', '-')}:{user_id}:{number}"
            with suppress(RedisError):  # while Redis is away, each process counts for itself
                if not await asyncio.to_thread(cache.add, key, True, LEASE_S):
                    continue
            break
        else:
            raise self._account_is_busy(per_user)
        renewal = asyncio.create_task(_renew(key))
        try:
            yield
        finally:
            renewal.cancel()
            with suppress(RedisError):
                await asyncio.to_thread(cache.delete, key)

    def _account_is_busy(self, per_user: int) -> Busy:
        return Busy(
            f"Busy: your account has reached its limit of {self._what} ({per_user}). "
            "Stop one in another tab or on another device, then try again."
        )


async def _renew(key: str) -> None:
    while True:
        await asyncio.sleep(LEASE_S / 4)
        with suppress(RedisError):
            await asyncio.to_thread(cache.set, key, True, LEASE_S)


STREAMS, CHECKS, VIEWERS = Seats("live streams"), Seats("camera checks"), Seats("output pages")
