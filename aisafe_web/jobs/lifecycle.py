"""Every change to a job's state. Each is conditional on the row, so it happens at most once."""

import logging
import uuid
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import F, Func, OuterRef, QuerySet, Subquery
from django.db.models.functions import Now
from django.utils import timezone

from aisafe_web import storage
from aisafe_web.accounts.models import User
from aisafe_web.jobs import lanes
from aisafe_web.jobs.child import Remedy
from aisafe_web.jobs.models import ACTIVE, Job, JobFile, Kind, State, Tally
from aisafe_web.uploads.models import Upload
from processing.tools import Report

logger = logging.getLogger(__name__)

AT_REST = {"stage": "", "remaining_s": None}
FORGOTTEN = {"sealed_options": "", "checkpoint_key": "", "interim": {}}  # however a job ends
MAX_ATTEMPTS = 3
KEPT_CRASHING = (
    f"The job was interrupted {MAX_ATTEMPTS} times, so it was stopped. "
    "The server may be short of memory for this file."
)


def in_turn(waiting: QuerySet[Job]) -> QuerySet[Job]:
    """Order jobs so that people take turns: fewest running first, then longest unserved."""
    theirs = Job.objects.filter(owner=OuterRef("owner"), kind=OuterRef("kind")).order_by()
    running = theirs.filter(state=State.RUNNING).values(count=Func("id", function="COUNT"))
    served = theirs.filter(started_at__isnull=False).order_by("-started_at").values("started_at")
    ranked = waiting.alias(running=Subquery(running), served_at=Subquery(served[:1]))
    return ranked.order_by("running", F("served_at").asc(nulls_first=True), "created_at")


def claim_next(waiting: QuerySet[Job]) -> Job | None:
    """Take the job whose turn it is."""
    while id := in_turn(waiting).values_list("id", flat=True).first():
        claim = uuid.uuid4()
        Job.objects.filter(pk=id, state=State.QUEUED).update(
            state=State.RUNNING,
            claim=claim,
            attempts=F("attempts") + 1,
            started_at=timezone.now(),
            heartbeat_at=Now(),
        )
        if claimed := Job.objects.filter(pk=id, claim=claim).first():
            log(claimed, "started")
            return claimed
    return None


def log(job: Job, event: str, **facts: object) -> None:
    about = {"job": job.id, "tool": job.tool, "kind": job.kind, "attempt": job.attempts}
    logger.info("Job %s %s", job, event, extra={"event": event, **about, **facts})


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=State.RUNNING, claim=job.claim)


def is_held(job: Job) -> bool:
    """Whether this attempt is still wanted: not cancelled, deleted or given to another worker."""
    return _held(job).exists()


def note_progress(
    job: Job, share: float, stage: str, interim: Report | None, remaining_s: float | None
) -> None:
    figures = {} if interim is None else {"interim": interim}
    _held(job).update(progress=share, stage=stage, remaining_s=remaining_s, **figures)


def note_checkpoint(job: Job, key: str) -> None:
    """Make a stored file the job's checkpoint, and delete whichever one is then of no use."""
    if _held(job).update(checkpoint_key=key):
        key, job.checkpoint_key = job.checkpoint_key, key
    if key:
        storage.delete(key)


def end(job: Job, files: Sequence[JobFile] = (), error: str = "", **outcome: Any) -> bool:
    """Record an attempt's outcome together with its stored files, if the attempt still counts."""
    state, now = State.FAILED if error else State.DONE, timezone.now()
    outcome |= {"error": error.replace("\0", "")} if error else {"progress": 1}
    ran_s = max(0, (now - (job.started_at or now)).total_seconds())
    with transaction.atomic():
        if not _held(job).update(state=state, ended_at=now, **AT_REST, **FORGOTTEN, **outcome):
            return False
        JobFile.objects.bulk_create(files)
        if job.kind == Kind.RUN:
            Tally.add(job.tool, state, ran_s)
        _clear_soon(job, keep={file.key for file in files})
    log(job, state.value, ran_s=round(ran_s, 3))
    return True


def _clear_soon(job: Job, keep: set[str]) -> None:
    """Remove the checkpoint and earlier attempts' files. If that fails, expiry removes them."""
    transaction.on_commit(lambda: storage.clear(job.folder, keep), robust=True)


def retry(job: Job) -> None:
    """Queue a job again after its process died, unless that keeps happening."""
    if job.attempts >= MAX_ATTEMPTS:
        end(job, error=KEPT_CRASHING, remedy=Remedy.SAME_AGAIN)
    else:
        _requeue(job, job.attempts, "interrupted")


def hand_back(job: Job) -> None:
    """Queue a job again because its worker is stopping, which is no fault of the job's."""
    _requeue(job, job.attempts - 1, "handed back")


def _requeue(job: Job, attempts: int, event: str) -> None:
    fresh = {"claim": None, "progress": 0, "started_at": None, **AT_REST}
    if _held(job).update(state=State.QUEUED, attempts=attempts, **fresh):
        log(job, event)
        lanes.wake_for(job)


def cancel(job: Job) -> None:
    active = Job.objects.filter(pk=job.pk, state__in=ACTIVE)
    if active.update(state=State.CANCELLED, ended_at=timezone.now(), **AT_REST, **FORGOTTEN):
        _clear_soon(job, keep=set())
        log(job, "cancelled")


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
    # Or two jobs that go together would each leave a shared original to the other.
    User.objects.select_for_update(no_key=True).filter(pk=job.owner_id).exists()
    ids = list(job.inputs.values_list("upload", flat=True))
    job.inputs.update(upload=None)
    Upload.objects.filter(pk__in=ids).exclude(uses__job__kind=Kind.RUN).delete()
