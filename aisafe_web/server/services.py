"""What `aisafe serve` runs. A new process is one line in `everything`."""

import socket

from aisafe_web.server.launcher import Service


def everything(listening: socket.socket, workers: int, device: str) -> list[Service]:
    web = Service("web", "aisafe_web.server.web:serve", (listening,))
    return [web, worker(workers, device)] if workers else [web]


def worker(workers: int, device: str) -> Service:
    return Service("worker", "aisafe_web.jobs.worker:work", (workers, device))
