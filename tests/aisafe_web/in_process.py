"""Run the toy tool's jobs inside the test's own process, for tests of what comes afterwards."""

import tempfile
import threading
from pathlib import Path

from django.core.files.base import ContentFile

from aisafe_web.jobs import child, delivery, lanes, lifecycle, submission
from aisafe_web.jobs.attempt import Attempt
from aisafe_web.jobs.models import Job
from aisafe_web.uploads import receiving
from tests.aisafe_web.toy import TOY


def text(owner, name="a.txt", content=b"hi"):
    return receiving.receive_whole(owner, name, len(content), ContentFile(content))


def queued_job(owner, upload=None, **options):
    return submission.submit_run(owner, TOY, options, {"texts": [upload or text(owner)]})


def claim(lane=lanes.CPU):
    return lifecycle.claim_next(lane.waiting())


def carry_out(job, *doer):
    """Do the work of a claimed job, and deliver it."""
    with tempfile.TemporaryDirectory() as scratch:
        order = Attempt(job, Path(scratch), threading.Event()).order()
        delivery.deliver(job, child.carry_out(order), *doer)


def finished_job(owner, upload=None, **options):
    job = queued_job(owner, upload, **options)
    carry_out(claim())
    return Job.objects.get(pk=job.pk)
