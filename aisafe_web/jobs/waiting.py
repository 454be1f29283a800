"""Hold a request until its job ends, which costs the server far less than being asked often."""

import time

from django.db import connection

from aisafe_web.jobs.models import ACTIVE, Job

LONGEST_S = 2  # each request that waits holds a thread
_EVERY_S = 0.05


def wait_for_end(job: Job, seconds: float) -> None:
    until = time.monotonic() + seconds
    active = Job.objects.filter(pk=job.pk, state__in=ACTIVE)
    while time.monotonic() < until and active.exists():
        if connection.vendor == "postgresql":
            connection.close()  # its pool may have fewer connections than requests are waiting
        time.sleep(_EVERY_S)
