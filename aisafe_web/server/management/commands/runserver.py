"""`manage.py runserver`. Django's own would serve pages whose jobs and live streams never start."""

import atexit
import os
import sys
from pathlib import Path
from typing import Any

from django.core.management.commands import runserver
from django.utils import autoreload

import processing
from aisafe_web import paths
from aisafe_web.server import launcher


class Command(runserver.Command):
    help = "Run `aisafe serve`, and start it again when the code, a template or a style changes."
    addr: str
    port: str

    def run(self, **options: Any) -> None:
        autoreload.autoreload_started.connect(_watch)
        autoreload.file_changed.connect(_reload)
        super().run(**options)

    def inner_run(self, *args: Any, **options: Any) -> None:
        autoreload.raise_last_exception()
        if not options["skip_checks"]:
            self.check(display_num_errors=True)
        # The launcher needs a main thread for its signals, and here the reloader has that.
        serve = launcher.Service("launcher", f"{__name__}:serve", (self.addr, self.port))
        process = launcher.Child(serve).process
        atexit.register(process.terminate)
        process.join()
        if process.exitcode:
            os._exit(1)  # as Django does, since sys.exit would end only this thread


def serve(ready: Any, host: str, port: str) -> None:
    from aisafe_web.main import main

    sys.argv = ["aisafe", "serve", "--host", host, "--port", port]
    main()


def _watch(sender: autoreload.BaseReloader, **_: Any) -> None:
    """Django watches what this process has imported, which leaves out every tool's engine."""
    for package in (paths.PACKAGE, Path(processing.__file__).parent):
        sender.watch_dir(package, "**/*.py")
    sender.watch_dir(paths.bundled("frontend"), "**/*.*")


def _reload(file_path: Path, **_: Any) -> None:
    """For a template, Django would only empty this process's own cache."""
    autoreload.trigger_reload(str(file_path))
