"""Every refusal is `{"error": "one line"}`, as in the CLI's --json."""

import logging
from collections.abc import Callable
from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from rest_framework.response import Response
from rest_framework.views import exception_handler

from aisafe_web import outages, quota
from aisafe_web.uploads.receiving import Conflict
from processing.errors import UserError

logger = logging.getLogger(__name__)

STATUSES = {Conflict: 409, quota.TooLarge: 413, quota.TooManyJobs: 429}


def as_one_line(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, UserError):
        return Response({"error": str(error)}, STATUSES.get(type(error), 400))
    if outage := outages.behind(error):
        logger.warning("A request met an outage: %s", type(error).__name__)
        return Response({"error": outage.message}, outage.status)
    if isinstance(error, RequestDataTooBig | TooManyFieldsSent | TooManyFilesSent):
        return Response({"error": "The request holds too much. Send files to /api/uploads/."}, 413)
    if isinstance(error, RecursionError):
        return Response({"error": "The request is nested too deeply."}, 400)
    if response := exception_handler(error, context):
        response.data = {"error": _flatten(response.data)}
    return response


def page_or_json(page: Callable[..., HttpResponse], status: int, line: str) -> Callable[..., Any]:
    """Make a handler for the errors that Django answers itself, outside any view."""

    def handler(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.path.startswith("/api/"):
            return JsonResponse({"error": line}, status=status)
        return page(request, *args, **kwargs)

    return handler


def _flatten(detail: Any) -> str:
    if isinstance(detail, dict):
        return " ".join(
            _flatten(value) if key == "detail" else f"{key}: {_flatten(value)}"
            for key, value in detail.items()
        )
    return " ".join(map(_flatten, detail)) if isinstance(detail, list) else str(detail)
