"""The job row is the truth. The queue only wakes workers, and may lose or repeat a message."""

import math
import uuid
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.db.models.signals import post_delete, pre_delete
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone

from aisafe_web.jobs.fields import VerbatimJSONField
from aisafe_web.uploads.models import Upload, clear_folder, hold_row
from processing.registry import TOOLS


class State(models.TextChoices):
    QUEUED = "queued", "Waiting"
    RUNNING = "running", "Working"
    DONE = "done", "Done"
    FAILED = "failed", "Failed"
    CANCELLED = "cancelled", "Cancelled"


ACTIVE = (State.QUEUED, State.RUNNING)


class Kind(models.TextChoices):
    """Which of a tool's functions is called. Only runs are listed; the others serve a form."""

    RUN = "run"
    INSPECT = "inspect"
    SAMPLE = "sample"


class Job(models.Model):
    ROOT = "jobs"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="jobs")
    tool = models.CharField(max_length=64)
    kind = models.CharField(max_length=16, choices=Kind, default=Kind.RUN)
    options = VerbatimJSONField(default=dict)
    sealed_options = models.TextField(blank=True)  # the secret ones, until the job ends

    state = models.CharField(max_length=16, choices=State, default=State.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    stage = models.TextField(blank=True)
    remaining_s = models.FloatField(null=True)
    interim = VerbatimJSONField(default=dict)  # the latest figures of a job that has not ended
    checkpoint_key = models.CharField(max_length=255, blank=True)
    claim = models.UUIDField(null=True)  # names the one attempt that may write to this row
    attempts = models.PositiveSmallIntegerField(default=0)
    heartbeat_at = models.DateTimeField(null=True)

    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    error = models.TextField(blank=True)
    remedy = models.CharField(max_length=16, blank=True)  # a `child.Remedy`, if the job failed
    verdict = models.CharField(max_length=16, blank=True)
    delivered_in_part = models.BooleanField(default=False)  # the verdict is that of the rest
    report = VerbatimJSONField(default=dict)
    private_report = VerbatimJSONField(default=dict)
    expired = models.BooleanField(default=False)  # the original and all that is private are gone

    class Meta:
        ordering = ["-created_at"]
        indexes = [
            models.Index(fields=["owner", "kind", "created_at"], name="job_listing"),
            models.Index(fields=["owner", "kind", "started_at"], name="job_last_served"),
            models.Index(fields=["owner", "kind", "state"], name="job_running"),
            models.Index(fields=["kind", "expired", "ended_at"], name="job_expiry"),
        ]

    def __str__(self) -> str:
        return f"{self.tool} {self.id}"

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.id])

    @property
    def folder(self) -> str:
        return f"{self.ROOT}/{self.id}"

    @property
    def title(self) -> str:
        return TOOLS[self.tool].title if self.tool in TOOLS else self.tool

    @property
    def subject(self) -> str:
        """What the job was about, by the names of its main input's files."""
        given = list(self.inputs.all())
        names = [item.name for item in given if item.input == given[0].input] or [self.title]
        return names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1} more"

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def full_report(self) -> dict[str, Any]:
        """The report as its owner sees it. Never put this in a file meant for sharing."""
        return self.report | self.private_report

    @property
    def public_files(self) -> list["JobFile"]:
        return [file for file in self.files.all() if file.is_public]

    @property
    def reusable_files(self) -> list["JobFile"]:
        return [file for file in self.files.all() if file.reusable_as]

    @property
    def private_files(self) -> list["JobFile"]:
        return [file for file in self.files.all() if file.private]

    @property
    def expires_at(self) -> datetime | None:
        return self.ended_at + settings.KEEP_ORIGINALS if self.ended_at else None


class JobInput(models.Model):
    """One file given to a job. The row outlives the upload, to say what the job was about."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="inputs")
    input = models.CharField(max_length=64)  # the `Input.name` in the tool's declaration
    name = models.CharField(max_length=255)
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="uses")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.input} of {self.job_id}"

    @property
    def url(self) -> str | None:
        return reverse("api-upload", args=[self.upload_id]) if self.upload_id else None


class JobFile(models.Model):
    job = models.ForeignKey(Job, models.CASCADE, related_name="files")
    number = models.PositiveIntegerField()
    name = models.CharField(max_length=255)
    key = models.CharField(max_length=255)
    size_bytes = models.BigIntegerField()
    private = models.BooleanField(default=False)
    reusable_as = models.CharField(max_length=64, blank=True)  # an input of a later job
    shareable = models.BooleanField(default=False)  # a reusable file that is a download too

    class Meta:
        ordering = ["number"]

    def __str__(self) -> str:
        return self.key

    @property
    def is_public(self) -> bool:
        return not self.private and (self.shareable or not self.reusable_as)

    @property
    def url(self) -> str:
        return reverse("api-job-file", args=[self.job_id, self.number, self.name])


class Site(models.Model):
    """One row, whose identity the store of files carries too."""

    identity = models.UUIDField(default=uuid.uuid4)

    def __str__(self) -> str:
        return str(self.identity)


def silent_since() -> Any:
    """By the database's clock, which all machines share."""
    return Now() - settings.WORKER_TIMEOUT


class Worker(models.Model):
    """A worker process that was alive at `heartbeat_at`."""

    id = models.UUIDField(primary_key=True)
    device = models.CharField(max_length=16, default="cpu")
    places = models.PositiveSmallIntegerField(default=1)
    heartbeat_at = models.DateTimeField()

    def __str__(self) -> str:
        return str(self.id)

    @classmethod
    def alive(cls) -> "models.QuerySet[Worker]":
        return cls.objects.filter(heartbeat_at__gt=silent_since())


class Tally(models.Model):
    """How many runs ended in up to `at_most_s`. It outlives the jobs, and names no one."""

    BOUNDS_S = (0.3, 1, 3, 10, 30, 100, 300, 1000, 3600, 10_000, math.inf)

    tool = models.CharField(max_length=64)
    state = models.CharField(max_length=16, choices=State)
    at_most_s = models.FloatField()
    count = models.BigIntegerField(default=0)
    total_s = models.FloatField(default=0)

    class Meta:
        unique_together = [("tool", "state", "at_most_s")]

    def __str__(self) -> str:
        return f"{self.tool} {self.state} in up to {self.at_most_s} s"

    @classmethod
    def add(cls, tool: str, state: str, ran_s: float) -> None:
        bound = next(bound for bound in cls.BOUNDS_S if ran_s <= bound)
        row, _ = cls.objects.get_or_create(tool=tool, state=state, at_most_s=bound)
        more = {"count": models.F("count") + 1, "total_s": models.F("total_s") + ran_s}
        cls.objects.filter(pk=row.pk).update(**more)


pre_delete.connect(hold_row, Job)
post_delete.connect(clear_folder, Job)


@receiver(pre_delete, sender=Upload)
def _delete_inspections(instance: Upload, **_: Any) -> None:
    """What was found in an original gives it away, and so goes with it."""
    Job.objects.filter(kind=Kind.INSPECT, inputs__upload=instance).delete()
