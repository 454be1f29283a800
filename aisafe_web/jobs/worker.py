"""The worker process: huey threads that hand jobs to warm children, and a heartbeat."""

import logging
import signal
import threading
import time
import uuid
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import close_old_connections
from django.db.models.functions import Now
from django.utils import timezone

from aisafe_web import outages
from aisafe_web.jobs import ballast, housekeeping, lanes
from aisafe_web.jobs.models import Job, Kind, State, Worker
from aisafe_web.jobs.runner import Runner
from aisafe_web.jobs.slots import Slot

logger = logging.getLogger(__name__)

BEAT_EVERY_S = min(2, settings.WORKER_TIMEOUT.total_seconds() / 6)
POLL_S = 0.1  # the longest that an idle thread takes to see a new job in SQLite
RECONNECT_S = 1  # Redis needs no polling, so its threads pause only after an error
HELD_UP_S = 2  # waiting this long behind other people's jobs earns the spare place


class Crew:
    """A worker's places: for runs, for previews, and a spare for someone who is held up."""

    def __init__(self, at_once: int, device: str) -> None:
        self._row = Worker(uuid.uuid4(), device=device, places=at_once, heartbeat_at=Now())
        self._lane = lanes.CPU if device == "cpu" else lanes.GPU
        self._stopping = threading.Event()
        self._runs = Runner([Slot(device, warm=True) for _ in range(at_once)], self._stopping)
        self._previews = Runner([Slot("cpu", warm=False)], self._stopping)
        self._spare = Runner([Slot(device, warm=False)], self._stopping)
        self._runners = self._runs, self._previews, self._spare
        self._consumers: list[Any] = []
        self._spare_thread = self._repeating(self._serve_the_held_up, HELD_UP_S / 4)
        self._out_of_touch_at = float("-inf")

    def start(self) -> None:
        _despite_errors(self.beat)
        self._consume(self._lane, self._runs)
        self._consume(lanes.PREVIEWS, self._previews)
        self._spare_thread.start()
        self._repeating(self._recover, BEAT_EVERY_S).start()
        self._repeating(housekeeping.sweep, settings.SWEEP_EVERY_S).start()

    def stop(self) -> None:
        self._stopping.set()
        for consumer in self._consumers:
            consumer.stop_flag.set()
        for consumer in self._consumers:
            consumer.stop(graceful=True)
        if self._spare_thread.is_alive():
            self._spare_thread.join()
        for runner in self._runners:
            for slot in runner.slots:
                slot.close()
        _despite_errors(Worker.objects.filter(pk=self._row.pk).delete)

    def beat(self) -> None:
        try:
            self._row.heartbeat_at = Now()
            self._row.save()
            in_hand = Job.objects.filter(state=State.RUNNING, claim__in=self._claims())
            in_hand.update(heartbeat_at=Now())
        except Exception:
            self._out_of_touch_at = time.monotonic()
            raise

    def _claims(self) -> list[uuid.UUID | None]:
        return [claim for runner in self._runners for claim in runner.claims.copy()]

    def _recover(self) -> None:
        """On its own thread, since it can wait on a service and the heartbeat must not."""
        # While the database was away, the other workers had no way to be heard.
        if time.monotonic() - self._out_of_touch_at > settings.WORKER_TIMEOUT.total_seconds():
            housekeeping.recover(self._claims)

    def _serve_the_held_up(self) -> None:
        if self._runs.full_for_s() < HELD_UP_S:
            return
        running = Job.objects.filter(state=State.RUNNING, kind=Kind.RUN)
        if running.filter(claim__in=list(self._runs.claims)).count() < len(self._runs.slots):
            return  # a job has ended, and its place is about to be free
        served = running.values("owner")
        since = timezone.now() - timedelta(seconds=HELD_UP_S)
        held_up = self._lane.waiting().filter(created_at__lt=since).exclude(owner__in=served)
        if self._spare.run_next(held_up):
            self._spare.slots[0].restart()  # gives its memory back

    def _consume(self, lane: lanes.Lane, runner: Runner) -> None:
        lane.on_wake = lambda: _despite_errors(lambda: runner.run_next(lane.waiting()))
        pause_s = RECONNECT_S if lane.huey.storage.blocking else POLL_S
        consumer = lane.huey.create_consumer(
            workers=len(runner.slots),
            periodic=False,
            scheduler_interval=60,  # nothing is ever scheduled
            initial_delay=pause_s,
            max_delay=pause_s,
        )
        consumer.start()
        self._consumers.append(consumer)

    def _repeating(self, chore: Callable[[], None], every_s: float) -> threading.Thread:
        def repeat() -> None:
            while not self._stopping.is_set():
                _despite_errors(chore)
                self._stopping.wait(every_s)

        return threading.Thread(target=repeat, daemon=True)


def work(ready: Callable[[], None], at_once: int, device: str) -> None:
    """Run jobs until SIGTERM, then put the unfinished ones back in the queue."""
    crew = Crew(at_once, device)
    try:
        crew.start()
        # Starting a consumer installed huey's handlers, which would let a long job delay the stop.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        ready()
        while True:
            time.sleep(BEAT_EVERY_S)
            _despite_errors(crew.beat)
    except KeyboardInterrupt:
        pass
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        crew.stop()


def _despite_errors(chore: Callable[[], object]) -> None:
    """A full disk or a lost database passes, and the worker should still be there when it does."""
    try:
        chore()
    except Exception as error:
        if outages.behind(error) is outages.DISK_FULL:
            ballast.drop()
        if outages.behind(error):
            logger.error("The worker will try again: %s", error)
        else:
            logger.exception("The worker hit an error, and will try again")
    finally:
        close_old_connections()
