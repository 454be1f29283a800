"""Every change to a job's state. Each is conditional on the row, so it happens at most once."""

import uuid
from collections.abc import Collection, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from aisafe_web import storage
from aisafe_web.jobs import lanes
from aisafe_web.jobs.models import ACTIVE, Job, JobFile, Kind, State
from aisafe_web.uploads.models import Upload

AT_REST = {"stage": "", "remaining_s": None}
MAX_ATTEMPTS = 3
KEPT_CRASHING = (
    f"The job was interrupted {MAX_ATTEMPTS} times, so it was stopped. "
    "The server may be short of memory for this file."
)


def claim_next(kinds: Collection[str]) -> Job | None:
    """Take the oldest waiting job of whoever has the fewest running."""
    running = Count("owner__jobs", filter=Q(owner__jobs__state=State.RUNNING))
    waiting = Job.objects.filter(state=State.QUEUED, kind__in=kinds).annotate(running=running)
    while job := waiting.order_by("running", "created_at").first():
        now, claim = timezone.now(), uuid.uuid4()
        Job.objects.filter(pk=job.pk, state=State.QUEUED).update(
            state=State.RUNNING,
            claim=claim,
            attempts=F("attempts") + 1,
            started_at=now,
            heartbeat_at=now,
        )
        if claimed := Job.objects.filter(pk=job.pk, claim=claim).first():
            return claimed
    return None


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=State.RUNNING, claim=job.claim)


def is_held(job: Job) -> bool:
    """Whether this attempt is still wanted: not cancelled, deleted or given to another worker."""
    return _held(job).exists()


def note_progress(job: Job, share: float, stage: str, remaining_s: float | None) -> None:
    _held(job).update(progress=share, stage=stage, remaining_s=remaining_s)


def end(job: Job, files: Sequence[JobFile] = (), error: str = "", **outcome: Any) -> bool:
    """Record an attempt's outcome together with its stored files, if the attempt still counts."""
    ending = {"state": State.FAILED} if error else {"state": State.DONE, "progress": 1}
    with transaction.atomic():
        counts = _held(job).update(
            error=error, ended_at=timezone.now(), **AT_REST, **ending, **outcome
        )
        if counts:
            JobFile.objects.bulk_create(files)
    if counts:
        storage.clear(job.folder, keep={file.key for file in files})  # an earlier attempt's
    return bool(counts)


def retry(job: Job) -> None:
    """Queue a job again after its process died, unless that keeps happening."""
    if job.attempts >= MAX_ATTEMPTS:
        end(job, error=KEPT_CRASHING)
    else:
        _requeue(job, job.attempts)


def hand_back(job: Job) -> None:
    """Queue a job again because its worker is stopping, which is no fault of the job's."""
    _requeue(job, job.attempts - 1)


def _requeue(job: Job, attempts: int) -> None:
    fresh = {"claim": None, "progress": 0, "started_at": None, **AT_REST}
    if _held(job).update(state=State.QUEUED, attempts=attempts, **fresh):
        lanes.wake_for(job.kind)


def cancel(job: Job) -> None:
    active = Job.objects.filter(pk=job.pk, state__in=ACTIVE)
    active.update(state=State.CANCELLED, ended_at=timezone.now(), **AT_REST)


@transaction.atomic
def delete(job: Job) -> None:
    """Remove a job, its results, and the originals that no other run needs."""
    if job.kind == Kind.RUN:
        _release_originals(job)
    job.delete()


def expire(job: Job) -> None:
    """Remove the original and all that would give it away. The results stay."""
    storage.clear(job.folder, keep={file.key for file in job.files.filter(private=False)})
    with transaction.atomic():
        _release_originals(job)
        job.files.filter(private=True).delete()
        Job.objects.filter(pk=job.pk).update(private_report={}, expired=True)


def _release_originals(job: Job) -> None:
    ids = list(job.inputs.values_list("upload", flat=True))
    job.inputs.update(upload=None)
    Upload.objects.filter(pk__in=ids).exclude(uses__job__kind=Kind.RUN).delete()
