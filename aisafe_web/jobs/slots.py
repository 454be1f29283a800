"""One warm process for each job that can run at once."""

import multiprocessing
from concurrent.futures import Future

from pebble import ProcessPool

from aisafe_web.jobs import child
from processing.tools import Result


class Slot:
    """A pool of one. A killed child can break its whole pool, and here takes no other job along."""

    def __init__(self, device: str, warm: bool) -> None:
        """A `warm` slot starts its child and loads the models now; another waits for work."""
        self._device, self._warm = device, warm
        self._open()

    def _open(self) -> None:
        spawn = multiprocessing.get_context("spawn")
        setup = [self._warm, self._device]
        self._pool = ProcessPool(1, initializer=child.start, initargs=setup, context=spawn)
        if self._warm:
            _ = self._pool.active  # Pebble starts its processes when first asked anything

    def begin(self, order: child.Order) -> "Future[Result | child.Failure]":
        if not self._pool.active:
            self.restart()
        return self._pool.schedule(child.carry_out, [order])

    def restart(self) -> None:
        self.close()
        self._open()

    def close(self) -> None:
        """Kill the child, and return once it is gone."""
        self._pool.stop()
        self._pool.join()
