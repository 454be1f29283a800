"""How often one account, or one address that has no account, may call the API."""

import logging
from typing import Any

from django.conf import settings
from redis import RedisError
from rest_framework.request import Request
from rest_framework.throttling import UserRateThrottle

logger = logging.getLogger(__name__)


class Requests(UserRateThrottle):
    scope = "requests"
    setting = "API_REQUESTS_PER_MINUTE"

    def get_rate(self) -> str:
        return f"{getattr(settings, self.setting)}/minute"

    def allow_request(self, request: Request, view: Any) -> bool:
        try:
            return super().allow_request(request, view)
        except (OSError, RedisError) as error:
            # On a full disk, people must still be able to fetch and delete their jobs.
            logger.warning("A request was not counted: %s", type(error).__name__)
            return True


class Orders(Requests):
    """Jobs, samples and inspections, each of which takes a worker's time."""

    scope = "orders"
    setting = "API_JOBS_PER_MINUTE"

    def allow_request(self, request: Request, view: Any) -> bool:
        return request.method != "POST" or super().allow_request(request, view)
