"""Every refusal is `{"error": "one line"}`, as in the CLI's --json."""

import errno
from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from rest_framework.response import Response
from rest_framework.views import exception_handler

from aisafe_web import quota
from aisafe_web.jobs.child import DISK_FULL
from aisafe_web.uploads.receiving import Conflict
from processing.errors import UserError

STATUSES = {Conflict: 409, quota.TooLarge: 413, quota.TooManyJobs: 429}


def as_one_line(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, UserError):
        return Response({"error": str(error)}, STATUSES.get(type(error), 400))
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return Response({"error": DISK_FULL}, 507)
    if isinstance(error, RequestDataTooBig | TooManyFieldsSent | TooManyFilesSent):
        return Response({"error": "The request holds too much. Send files to /api/uploads/."}, 413)
    if response := exception_handler(error, context):
        response.data = {"error": _flatten(response.data)}
    return response


def _flatten(detail: Any) -> str:
    if isinstance(detail, dict):
        return " ".join(
            _flatten(value) if key == "detail" else f"{key}: {_flatten(value)}"
            for key, value in detail.items()
        )
    return " ".join(map(_flatten, detail)) if isinstance(detail, list) else str(detail)
