"""See one lane's jobs through: claim, watch the child, and record how each ended."""

import logging
import queue
import shutil
import threading
import time
import uuid
from collections import defaultdict
from concurrent.futures import wait
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from django.conf import settings
from django.db import close_old_connections
from pebble import ProcessExpired

from aisafe_web import storage
from aisafe_web.jobs import child, delivery, lifecycle
from aisafe_web.jobs.lanes import Lane
from aisafe_web.jobs.models import Job
from aisafe_web.jobs.pace import Pace
from aisafe_web.jobs.slots import Slot
from processing.errors import BadInput
from processing.tools import Inputs, Source

logger = logging.getLogger(__name__)

WATCH_EVERY_S = 0.2  # how soon a cancel is noticed, and how often progress is saved


class Runner:
    def __init__(self, lane: Lane, slots: list[Slot], stopping: threading.Event) -> None:
        self.lane, self.slots = lane, slots
        self.claims: set[uuid.UUID | None] = set()  # of the jobs in hand, for the heartbeat
        self._stopping = stopping
        self._idle: queue.SimpleQueue[Slot] = queue.SimpleQueue()
        for slot in slots:
            self._idle.put(slot)

    def run_next(self) -> None:
        close_old_connections()
        if self._stopping.is_set() or not (job := lifecycle.claim_next(self.lane.kinds)):
            return
        slot, scratch = self._idle.get(), settings.SCRATCH_FOLDER / str(job.claim)
        self.claims.add(job.claim)
        try:
            scratch.mkdir()
            self._attempt(job, slot, scratch)
        except (ProcessExpired, BrokenProcessPool):
            logger.warning("Job %s lost its process on attempt %d", job, job.attempts)
            (lifecycle.hand_back if self._stopping.is_set() else lifecycle.retry)(job)
            self._kill_child(slot)
        except Exception as error:
            self._kill_child(slot)
            if lifecycle.is_held(job):
                lifecycle.end(job, error=child.explain(error).message)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
            self.claims.discard(job.claim)
            self._idle.put(slot)

    def _attempt(self, job: Job, slot: Slot, scratch: Path) -> None:
        future = slot.begin(child.Order(job.kind, job.tool, job.options, _inputs(job), scratch))
        progress, pace, saved = child.ProgressFile(scratch), Pace(), (0.0, "")
        while not wait([future], WATCH_EVERY_S).done:
            if self._stopping.is_set() or not lifecycle.is_held(job):
                lifecycle.hand_back(job)
                return self._kill_child(slot)
            if (latest := progress.read()) != saved:
                share, stage = saved = latest
                lifecycle.note_progress(
                    job, share, stage, pace.remaining_s(share, time.monotonic())
                )
        outcome = future.result()
        if isinstance(outcome, child.Failure):
            lifecycle.end(job, error=outcome.message)
        else:
            delivery.deliver(job, outcome)

    def _kill_child(self, slot: Slot) -> None:
        if self._stopping.is_set():
            slot.close()
        else:
            slot.restart()


def _inputs(job: Job) -> Inputs:
    inputs = defaultdict(list)
    for given in job.inputs.select_related("upload"):
        if given.upload is None:
            raise BadInput(f"{given.name} has been deleted. Upload it again.")
        inputs[given.input].append(Source(storage.local_path(given.upload.key), given.name))
    return dict(inputs)
