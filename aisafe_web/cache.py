from functools import cached_property
from typing import Any

from django.core.cache.backends.redis import RedisCache


class SharedRedisCache(RedisCache):
    """Under ASGI, Django makes a cache for each request, and each would connect to Redis anew."""

    _clients: dict[str, Any] = {}

    @cached_property
    def _cache(self) -> Any:
        return self._clients.setdefault(self._servers[0], super()._cache)  # type: ignore[attr-defined]
