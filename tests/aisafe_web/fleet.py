"""Several machines' worth of processes, each with a home of its own. Benchmarks use this too."""

import itertools
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import psutil

from tests.aisafe_web.backing import Backing
from tests.aisafe_web.serving import Api, Server


class Fleet(ExitStack):
    """Two web machines, which take requests in turn, and a worker. It can stand in for a Server."""

    def __init__(
        self, folder: Path, backing: Backing, command: Sequence[str], **settings: str
    ) -> None:
        super().__init__()
        self.backing, self._folder, self._command = backing, folder, command
        self.settings = backing.fresh_settings() | settings
        self.bucket = self.settings["S3_BUCKET"]
        web = ("serve", "--workers", "0")
        self.webs = [self.machine(name, *web) for name in ("web-1", "web-2")]
        self.worker = self.machine("worker", "worker", "--workers", "1")
        self.machines = [*self.webs, self.worker]
        self.home, self.log = self.worker.home, self.worker.log
        self.aisafe, self.python = self.worker.aisafe, self.worker.python
        self._turns = itertools.cycle(self.webs)

    def machine(self, name: str, *arguments: str) -> Server:
        return Server(self._folder / name, self._command, arguments, **self.settings)

    def __enter__(self) -> "Fleet":
        with ExitStack() as started:
            for machine in self.machines:
                machine.launch()  # together, so that they must take turns to migrate
                started.callback(machine.stop)
            started.callback(lambda: [machine.process.terminate() for machine in self.machines])
            for machine in self.machines:
                machine.wait_until_ready()
            self.push(started.pop_all())
        return self

    @property
    def url(self) -> str:
        return next(self._turns).url

    def api(self, username: str) -> Api:
        return Api(self, self.aisafe("token", username)["token"])

    def web_processes(self) -> list[psutil.Process]:
        return [web.web_process() for web in self.webs]

    def processes(self) -> list[psutil.Process]:
        return [process for machine in self.machines for process in machine.processes()]

    def stored_files(self) -> list[Path]:
        local = [file for machine in self.machines for file in machine.stored_files()]
        return [
            *local,
            *(Path(key) for key in self.backing.s3.keys(self.bucket) if key != "site-id"),
        ]
