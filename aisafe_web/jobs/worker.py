"""The worker process: huey threads that hand jobs to warm children, and a heartbeat."""

import logging
import signal
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from typing import Any

from django.db import close_old_connections
from django.utils import timezone

from aisafe_web.jobs import housekeeping, lanes
from aisafe_web.jobs.models import Job, Worker
from aisafe_web.jobs.runner import Runner
from aisafe_web.jobs.slots import Slot

logger = logging.getLogger(__name__)

BEAT_EVERY_S, SWEEP_EVERY_S = 2, 60
POLL_S = 0.1  # the longest that an idle thread takes to see a new job


def work(ready: Callable[[], None], at_once: int) -> None:
    """Run jobs until SIGTERM, then put the unfinished ones back in the queue."""
    id, stopping = uuid.uuid4(), threading.Event()
    runners = [
        Runner(lanes.RUNS, [Slot(warm=True) for _ in range(at_once)], stopping),
        Runner(lanes.PREVIEWS, [Slot(warm=False)], stopping),
    ]
    consumers = [_consume(runner) for runner in runners]
    # Starting a consumer installed huey's handlers, which would let a long job delay the stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _beat(id, runners)
        threading.Thread(target=_keep_sweeping, args=[stopping], daemon=True).start()
        ready()
        while True:
            time.sleep(BEAT_EVERY_S)
            _despite_errors(lambda: _beat(id, runners))
    except KeyboardInterrupt:
        pass
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        stopping.set()
        for consumer in consumers:
            consumer.stop(graceful=True)
        for runner in runners:
            for slot in runner.slots:
                slot.close()
        Worker.objects.filter(pk=id).delete()


def _consume(runner: Runner) -> Any:
    runner.lane.on_wake = runner.run_next
    consumer = runner.lane.huey.create_consumer(
        workers=len(runner.slots), periodic=False, initial_delay=POLL_S, max_delay=POLL_S
    )
    consumer.start()
    return consumer


def _beat(id: uuid.UUID, runners: Sequence[Runner]) -> None:
    now = timezone.now()
    Worker(id, now).save()
    claims = [claim for runner in runners for claim in runner.claims.copy()]
    Job.objects.filter(claim__in=claims).update(heartbeat_at=now)
    housekeeping.recover()  # only now, or a laptop waking up would take its own jobs for dead


def _keep_sweeping(stopping: threading.Event) -> None:
    while not stopping.is_set():
        _despite_errors(housekeeping.sweep)
        stopping.wait(SWEEP_EVERY_S)


def _despite_errors(chore: Callable[[], None]) -> None:
    """A full disk or a lost database passes, and the worker should still be there when it does."""
    try:
        chore()
    except Exception:
        logger.exception("Housekeeping failed, and will be tried again")
        close_old_connections()
