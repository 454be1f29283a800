"""One try at a job: fetch its files, watch the child that runs it, and deliver the result."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from django.db import close_old_connections

from aisafe_web import outages, storage
from aisafe_web.jobs import child, delivery, lifecycle, secret_options
from aisafe_web.jobs.checkpoints import Checkpoint
from aisafe_web.jobs.models import Job
from aisafe_web.jobs.pace import Pace
from aisafe_web.jobs.progress import ProgressFile
from aisafe_web.jobs.slots import Slot
from processing.errors import BadFile
from processing.tools import Source

Value = TypeVar("Value")

WATCH_EVERY_S = 0.2  # how soon a cancel is noticed, and how often progress is saved
OUTAGE_PAUSE_S = 1


class Abandoned(Exception):
    """The job is no longer this attempt's, or the worker is stopping."""


class Attempt:
    def __init__(self, job: Job, scratch: Path, stopping: threading.Event) -> None:
        self._job, self._scratch, self._stopping = job, scratch, stopping
        self._checkpoint = Checkpoint(job, scratch / child.OUT)
        self._progress, self._pace = ProgressFile(scratch), Pace()
        self._saved = self._progress.read()

    def make(self, slot: Slot) -> child.Failure | None:
        """Deliver the result, or return why there is none."""
        future = slot.begin(self._patiently(self.order))
        while not wait([future], WATCH_EVERY_S).done:
            with _despite_lost_services():
                self._check_wanted()
                self._save_progress()
                self._checkpoint.store_if_new()
        if future.exception():
            self._keep_last_checkpoint()
        outcome = future.result()
        if isinstance(outcome, child.Failure):
            return outcome
        delivery.deliver(self._job, outcome, self._patiently)
        return None

    def order(self) -> child.Order:
        job, inputs = self._job, defaultdict(list)
        (self._scratch / child.OUT).mkdir(parents=True, exist_ok=True)
        for given in job.inputs.select_related("upload"):
            if given.upload is None:
                raise BadFile(f"{given.name} has been deleted. Upload it again.")
            path = storage.as_local_file(given.upload.key, self._scratch)
            inputs[given.input].append(Source(path, given.name))
        self._checkpoint.restore()
        options = secret_options.all_options(job)
        return child.Order(job.kind, job.tool, options, dict(inputs), self._scratch)

    def _check_wanted(self) -> None:
        if self._stopping.is_set():
            self._keep_last_checkpoint()
        if self._stopping.is_set() or not lifecycle.is_held(self._job):
            raise Abandoned

    def _keep_last_checkpoint(self) -> None:
        with _despite_lost_services():
            self._checkpoint.store_if_new()

    def _save_progress(self) -> None:
        if (latest := self._progress.read()) != self._saved:
            remaining_s = self._pace.remaining_s(latest[0], time.monotonic())
            lifecycle.note_progress(self._job, *latest, remaining_s)
            self._saved = latest

    def _patiently(self, step: Callable[[], Value]) -> Value:
        """Repeat a step until the database and the store answer it."""
        while True:
            with _despite_lost_services():
                return step()
            self._stopping.wait(OUTAGE_PAUSE_S)
            with _despite_lost_services():
                self._check_wanted()


@contextmanager
def _despite_lost_services() -> Iterator[None]:
    """An hour's work should outlast a restart of the database or the store."""
    try:
        yield
    except Exception as error:
        if outages.behind(error) is not outages.UNREACHABLE:
            raise
    finally:
        close_old_connections()  # a pool has fewer connections than a large worker has jobs
