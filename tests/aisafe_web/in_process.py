"""Run the toy tool's jobs inside the test's own process, for tests of what comes afterwards."""

import tempfile
from pathlib import Path

from django.core.files.base import ContentFile

from aisafe_web import storage
from aisafe_web.jobs import child, delivery, lifecycle, submission
from aisafe_web.jobs.models import Job, Kind
from aisafe_web.uploads import receiving
from processing.tools import Source
from tests.aisafe_web.toy import TOY


def text(owner, name="a.txt", content=b"hi"):
    return receiving.receive_whole(owner, name, len(content), ContentFile(content))


def queued_job(owner, upload=None, **options):
    return submission.submit_run(owner, TOY, options, {"texts": [upload or text(owner)]})


def carry_out(job):
    """Do the work of a claimed job, and deliver it."""
    sources = [Source(storage.local_path(i.upload.key), i.name) for i in job.inputs.all()]
    with tempfile.TemporaryDirectory() as scratch:
        order = child.Order(job.kind, job.tool, job.options, {"texts": sources}, Path(scratch))
        delivery.deliver(job, child.carry_out(order))


def finished_job(owner, upload=None, **options):
    job = queued_job(owner, upload, **options)
    carry_out(lifecycle.claim_next([Kind.RUN]))
    return Job.objects.get(pk=job.pk)
