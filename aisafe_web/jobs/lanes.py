"""The queues, and which job belongs in which. A message only tells a worker to look for work."""

import logging
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet
from huey import RedisHuey, SqliteHuey
from huey.serializer import JSONSerializer
from redis import ConnectionPool

from aisafe_web.jobs.models import Job, Kind, State, Worker
from processing.registry import TOOLS

logger = logging.getLogger(__name__)


class Lane:
    def __init__(self, name: str) -> None:
        self.name, self.huey = name, _queue(name)
        self.on_wake: Callable[[], object]  # a worker sets this before it starts consuming
        self.wake = self.huey.task(name="wake")(lambda: self.on_wake())

    def waiting(self) -> QuerySet[Job]:
        """The queued jobs that are this lane's, given the workers that are up now."""
        queued = Job.objects.filter(state=State.QUEUED)
        if self is PREVIEWS:
            return queued.exclude(kind=Kind.RUN)
        for_gpu = Q(tool__in=[name for name, tool in TOOLS.items() if tool.uses_gpu])
        with_gpu, without = _run_lanes()
        if self not in (with_gpu, without):
            return queued.none()
        runs = queued.filter(kind=Kind.RUN)
        return runs if with_gpu is without else runs.filter(for_gpu if self is GPU else ~for_gpu)


def _queue(name: str) -> Any:
    common = {"serializer": JSONSerializer(), "results": False, "immediate": False}
    if settings.REDIS_URL:
        pool = ConnectionPool.from_url(settings.REDIS_URL, **settings.REDIS_OPTIONS)
        return RedisHuey(f"aisafe_{name}", connection_pool=pool, **common)
    filename = str(settings.DATABASE_FOLDER / "queue.sqlite3")
    return SqliteHuey(name, filename=filename, timeout=30, **common)


CPU, GPU = Lane("cpu"), Lane("gpu")
PREVIEWS = Lane("previews")  # someone is waiting at a form, so these never queue behind a run
LANES = (CPU, GPU, PREVIEWS)


def _run_lanes() -> tuple[Lane, Lane]:
    """The lanes of runs that can use a GPU and of the rest: their kind's, if one is up."""
    devices = set(Worker.alive().values_list("device", flat=True))
    if devices <= {"cpu"}:
        return CPU, CPU
    return GPU, CPU if "cpu" in devices else GPU


def wake_for(job: Job) -> None:
    """A job is safe without its message, since housekeeping replaces lost ones."""
    try:
        uses_gpu = job.tool in TOOLS and TOOLS[job.tool].uses_gpu
        (_run_lanes()[0 if uses_gpu else 1] if job.kind == Kind.RUN else PREVIEWS).wake()
    except Exception as error:
        logger.warning("The queue did not take a message: %s", error)
