"""Run services as child processes: start them, restart one that dies, and stop them all."""

import logging
import multiprocessing
import pkgutil
import signal
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

from aisafe_web.bootstrap import set_up_django
from aisafe_web.server.lifeline import end_with_parent
from processing.errors import UserError

logger = logging.getLogger(__name__)

GRACE_S = 6  # between SIGTERM and SIGKILL; a worker may wait 3 s for a busy pool child
RESTART_PAUSE_S = 1  # keeps a service that dies at once from spinning


@dataclass(frozen=True)
class Service:
    """A function to run in its own process, with Django set up.

    It is called as `function(ready, *args)`, calls `ready()` once it can do its work, and returns
    on SIGTERM.
    """

    name: str
    function: str  # "module:name", so that the launcher imports none of it
    args: tuple[Any, ...] = ()


class Child:
    def __init__(self, service: Service) -> None:
        spawn = multiprocessing.get_context("spawn")
        self.service = service
        self._news, sender = spawn.Pipe(duplex=False)
        self.process = spawn.Process(target=_be, args=(service, sender), name=service.name)
        self.process.start()
        sender.close()

    def wait_until_ready(self) -> None:
        try:
            self._news.recv_bytes()
        except EOFError:
            name = self.service.name
            raise UserError(f"The {name} process could not start: see the lines above.") from None


def _be(service: Service, news: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches us all; the launcher acts on it
    end_with_parent(GRACE_S)
    set_up_django()
    logging.captureWarnings(True)
    pkgutil.resolve_name(service.function)(lambda: news.send_bytes(b"ready"), *service.args)


def run(services: Sequence[Service], on_ready: Callable[[], None]) -> None:
    """Keep `services` running until Ctrl-C or SIGTERM. `on_ready` is called once all are up."""
    _on_stop_signals(signal.default_int_handler)
    children: list[Child] = []
    try:
        children.extend(Child(service) for service in services)
        for child in children:
            child.wait_until_ready()
        on_ready()
        while True:
            _restart_the_dead(children)
    except KeyboardInterrupt:
        pass
    finally:
        _on_stop_signals(signal.SIG_IGN)
        _stop(children)


def _on_stop_signals(handler: Any) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def _restart_the_dead(children: list[Child]) -> None:
    wait([child.process.sentinel for child in children])
    time.sleep(RESTART_PAUSE_S)
    for index, child in enumerate(children):
        if (status := child.process.exitcode) is not None:
            logger.warning("The %s process ended with %s; restarting", child.service.name, status)
            children[index] = Child(child.service)


def _stop(children: Sequence[Child]) -> None:
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + GRACE_S
    for child in children:
        child.process.join(max(0, deadline - time.monotonic()))
        child.process.kill()
        child.process.join()
