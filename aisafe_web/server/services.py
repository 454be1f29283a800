"""What `aisafe serve` runs. A new process is one line in `everything`."""

import socket

from aisafe_web.server.launcher import Service


def everything(listening: socket.socket, workers: int) -> list[Service]:
    return [
        Service("web", "aisafe_web.server.web:serve", (listening,)),
        worker(workers),
    ]


def worker(workers: int) -> Service:
    return Service("worker", "aisafe_web.jobs.worker:work", (workers,))
