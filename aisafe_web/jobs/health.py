from django.http import HttpRequest, JsonResponse

from aisafe_web.jobs.models import Worker


def healthz(request: HttpRequest) -> JsonResponse:
    """Answer 200 when jobs can run: the database answers and a worker is alive."""
    if Worker.alive().exists():
        return JsonResponse({"status": "ok"})
    return JsonResponse({"error": "No worker is running."}, status=503)
