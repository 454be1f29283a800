"""See jobs through: claim, watch the child, and record how each ended."""

import queue
import shutil
import threading
import time
import uuid
from concurrent.futures.process import BrokenProcessPool

from django.conf import settings
from django.db import close_old_connections
from django.db.models import QuerySet
from pebble import ProcessExpired

from aisafe_web import outages
from aisafe_web.jobs import child, lifecycle
from aisafe_web.jobs.attempt import Abandoned, Attempt
from aisafe_web.jobs.models import Job, Kind
from aisafe_web.jobs.slots import Slot
from aisafe_web.jobs.wording import for_the_form


class Runner:
    """Call `run_next` from as many threads as there are slots."""

    def __init__(self, slots: list[Slot], stopping: threading.Event) -> None:
        self.slots = slots
        self.claims: dict[uuid.UUID | None, float] = {}  # of the jobs in hand, and since when
        self._stopping = stopping
        self._idle = queue.LifoQueue[Slot]()  # the latest to work has the most engines loaded
        for slot in slots:
            self._idle.put(slot)

    def full_for_s(self) -> float:
        """How long every slot has been taken by the job that it has now."""
        since = self.claims.copy().values()
        return time.monotonic() - max(since) if len(since) == len(self.slots) else 0

    def run_next(self, waiting: QuerySet[Job]) -> bool:
        """Run the job whose turn it is, and say whether there was one."""
        if self._stopping.is_set() or not (job := lifecycle.claim_next(waiting)):
            return False
        slot = self._idle.get()
        self.claims[job.claim] = time.monotonic()
        try:
            self._see_through(job, slot)
        finally:  # if the outcome could not be recorded, the job falls silent and is retried
            del self.claims[job.claim]
            self._idle.put(slot)
        return True

    def _see_through(self, job: Job, slot: Slot) -> None:
        try:
            failure = self._attempt(job, slot)
        except Abandoned:
            return lifecycle.hand_back(job)
        except Exception as error:
            close_old_connections()
            crashed = isinstance(error, ProcessExpired | BrokenProcessPool)
            if crashed or outages.behind(error) is outages.UNREACHABLE:
                return (lifecycle.hand_back if self._stopping.is_set() else lifecycle.retry)(job)
            failure = child.explain(error) if lifecycle.is_held(job) else None
        if failure:
            at_a_form = job.kind != Kind.RUN  # a run's message is reworded by its page
            message = for_the_form(failure.message, job.tool) if at_a_form else failure.message
            lifecycle.end(job, error=message, remedy=failure.remedy)

    def _attempt(self, job: Job, slot: Slot) -> child.Failure | None:
        """Leaves no scratch files, so that even a disk that they filled can record the failure."""
        scratch, child_is_fit = settings.SCRATCH_FOLDER / str(job.claim), False
        try:
            failure = Attempt(job, scratch, self._stopping).make(slot)
            child_is_fit = failure is None or not failure.spoils_process
            return failure
        finally:
            if not child_is_fit:
                (slot.close if self._stopping.is_set() else slot.restart)()
            shutil.rmtree(scratch, ignore_errors=True)
