"""What every worker does from time to time. Each step is safe to repeat, or to do twice at once."""

import logging
import shutil
import uuid
from collections.abc import Callable, Collection
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.core.cache import cache
from django.db import connection
from django.utils import timezone

from aisafe_web import storage
from aisafe_web.jobs import ballast, lifecycle, pairing
from aisafe_web.jobs.lanes import LANES
from aisafe_web.jobs.models import Job, Kind, State, Worker, silent_since
from aisafe_web.uploads.models import Upload

logger = logging.getLogger(__name__)

PREVIEW_LIFETIME = timedelta(hours=1)  # a form reads its preview at once
SWEEPS_A_LISTING = 10  # listing the whole store is slow, so one worker does it, and seldom


def recover(own_claims: Callable[[], Collection[uuid.UUID | None]] = tuple) -> None:
    """Requeue the jobs of dead workers, and replace wake-ups that the queue lost."""
    silent = Job.objects.filter(state=State.RUNNING, heartbeat_at__lt=silent_since())
    for job in silent:
        if job.claim not in own_claims():
            lifecycle.retry(job)
    Worker.objects.filter(heartbeat_at__lt=silent_since()).delete()
    _clear_scratch()
    for lane in LANES:
        for _ in range(lane.waiting().count() - lane.huey.pending_count()):
            lane.wake()


def _clear_scratch() -> None:
    folders = list(settings.SCRATCH_FOLDER.iterdir())  # first, as a claim precedes its folder
    running = Job.objects.filter(state=State.RUNNING).values_list("claim", flat=True)
    in_use = {str(claim) for claim in running}
    for folder in folders:
        if folder.name not in in_use:
            shutil.rmtree(folder, ignore_errors=True)


def sweep() -> None:
    """Delete expired originals, abandoned uploads, and files whose row is gone."""
    now = timezone.now()
    too_old = now - settings.KEEP_ORIGINALS
    for job in Job.objects.filter(kind=Kind.RUN, expired=False, ended_at__lt=too_old):
        try:
            lifecycle.expire(job)
        except OSError as error:  # one job's trouble must not keep the others' originals
            logger.error("Job %s could not be expired yet: %s", job, error)
    Job.objects.exclude(kind=Kind.RUN).filter(ended_at__lt=now - PREVIEW_LIFETIME).delete()
    idle_since = min(too_old, now - PREVIEW_LIFETIME)  # never from under someone at a form
    Upload.objects.filter(touched_at__lt=idle_since).exclude(uses__job__kind=Kind.RUN).delete()
    SessionStore.clear_expired()
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        ballast.take_on()
        with connection.cursor() as cursor:  # deleted rows would linger in the write-ahead log
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    if cache.add("listed-the-store", True, settings.SWEEP_EVERY_S * SWEEPS_A_LISTING):
        _clear_orphans()


def _clear_orphans() -> None:
    pairing.check()
    for model in (Job, Upload):
        folders = set(storage.subfolders(model.ROOT))  # first, as a row precedes its folder
        for name in folders - {str(id) for id in model.objects.values_list("id", flat=True)}:
            logger.info("Deleting %s/%s, which has no row", model.ROOT, name)
            storage.clear(f"{model.ROOT}/{name}")
