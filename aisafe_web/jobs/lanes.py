"""The queues. A message carries no job: it tells one worker thread to look for the next."""

from collections.abc import Callable

from django.conf import settings
from huey import SqliteHuey
from huey.serializer import JSONSerializer

from aisafe_web.jobs.models import Kind


class Lane:
    def __init__(self, name: str, kinds: tuple[Kind, ...]) -> None:
        self.kinds = kinds
        self.huey = SqliteHuey(
            name,
            filename=str(settings.DATABASE_FOLDER / "queue.sqlite3"),
            serializer=JSONSerializer(),
            results=False,
            immediate=False,
            timeout=30,
        )
        self.on_wake: Callable[[], object]  # a worker sets this before it starts consuming
        self.wake = self.huey.task(name="wake")(lambda: self.on_wake())


RUNS = Lane("runs", (Kind.RUN,))
# Someone is waiting at a form for these, so they never queue behind a long run.
PREVIEWS = Lane("previews", (Kind.INSPECT, Kind.SAMPLE))
LANES = (RUNS, PREVIEWS)


def wake_for(kind: str) -> None:
    next(lane for lane in LANES if kind in lane.kinds).wake()
