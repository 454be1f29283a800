import logging
from collections.abc import Callable

from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from aisafe_web import outages, storage
from aisafe_web.jobs import lanes
from aisafe_web.jobs.models import Worker

logger = logging.getLogger(__name__)

NO_WORKER = "No worker is running."


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    """Answer 200 when jobs can run, and otherwise 503 with the part that is at fault."""
    problems = {
        "database": _problem(Worker.objects.exists),
        "queue": _problem(lanes.CPU.huey.pending_count),
        "storage": _problem(storage.check),
    }
    problems["workers"] = "" if not problems["database"] and Worker.alive().exists() else NO_WORKER
    checks = {part: "failing" if problem else "ok" for part, problem in problems.items()}
    if first := next(filter(None, problems.values()), None):
        return JsonResponse({"error": first, "checks": checks}, status=503)
    return JsonResponse({"status": "ok", "checks": checks})


def _problem(check: Callable[[], object]) -> str:
    try:
        check()
    except Exception as error:
        logger.warning("A health check failed: %s", error)
        return (outages.behind(error) or outages.UNREACHABLE).message
    return ""
