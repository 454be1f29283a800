"""The job row is the truth. The queue only wakes workers, and may lose or repeat a message."""

import uuid
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.db import models, transaction
from django.db.models.signals import post_delete, pre_delete
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone

from aisafe_web import storage
from aisafe_web.uploads.models import Upload
from processing.registry import TOOLS

SILENCE = timedelta(seconds=12)  # a worker that has not been heard for this long counts as dead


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
    options = models.JSONField(default=dict)

    state = models.CharField(max_length=16, choices=State, default=State.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    stage = models.TextField(blank=True)
    remaining_s = models.FloatField(null=True)
    claim = models.UUIDField(null=True)  # names the one attempt that may write to this row
    attempts = models.PositiveSmallIntegerField(default=0)
    heartbeat_at = models.DateTimeField(null=True)

    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    error = models.TextField(blank=True)
    verdict = models.CharField(max_length=16, blank=True)
    report = models.JSONField(default=dict)
    private_report = models.JSONField(default=dict)
    expired = models.BooleanField(default=False)  # the original and all that is private are gone

    class Meta:
        ordering = ["-created_at"]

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
        return [file for file in self.files.all() if not (file.private or file.reusable_as)]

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

    class Meta:
        ordering = ["number"]

    def __str__(self) -> str:
        return self.key

    @property
    def url(self) -> str:
        return reverse("api-job-file", args=[self.job_id, self.number, self.name])


class Worker(models.Model):
    """A worker process that was alive at `heartbeat_at`."""

    id = models.UUIDField(primary_key=True)
    heartbeat_at = models.DateTimeField()

    def __str__(self) -> str:
        return str(self.id)

    @classmethod
    def any_alive(cls) -> bool:
        return cls.objects.filter(heartbeat_at__gt=timezone.now() - SILENCE).exists()


@receiver(post_delete, sender=Job)
def _delete_stored_files(instance: Job, **_: Any) -> None:
    transaction.on_commit(partial(storage.clear, instance.folder))


@receiver(pre_delete, sender=Upload)
def _delete_inspections(instance: Upload, **_: Any) -> None:
    """What was found in an original gives it away, and so goes with it."""
    Job.objects.filter(kind=Kind.INSPECT, inputs__upload=instance).delete()
